/* The Runge-Kutta coefficients meet the order conditions of every rooted tree. */
#include "solve/verner.h"
#include "unit/check.h"

/* Each ordered tree is one tree with another grafted on its root; 2056 have up to 9 nodes. */
static struct tree {
    int order;
    double density, weights[VERNER_STAGES];
} trees[2056];

static double apply(const struct verner_sum *sum, const struct tree *tree) {
    double total = 0;
    for (int j = 0; j < sum->count; j++)
        total += sum->terms[j].weight * tree->weights[sum->terms[j].stage];
    return total;
}

static int grow_trees(void) {
    trees[0] = (struct tree){.order = 1, .density = 1};
    for (int s = 0; s < VERNER_STAGES; s++)
        trees[0].weights[s] = 1;
    int count = 1;
    for (int order = 2; order <= VERNER_ORDER; order++)
        for (int a = 0, smaller = count; a < smaller; a++)
            for (int b = 0; b < smaller; b++) {
                if (trees[a].order + trees[b].order != order)
                    continue;
                struct tree *tree = &trees[count++];
                tree->order = order;
                tree->density = trees[a].density / trees[a].order * trees[b].density * order;
                for (int s = 0; s < VERNER_STAGES; s++)
                    tree->weights[s] = trees[a].weights[s] * apply(&verner_stages[s], &trees[b]);
            }
    return count;
}

int main(void) {
    const int count = grow_trees();
    CHECK(count == 2056);
    for (int s = 0; s < VERNER_STAGES; s++) {
        CHECK_NEAR(apply(&verner_stages[s], &trees[0]), verner_nodes[s], 1e-14);
        CHECK(verner_stages[s].terms[0].stage == 0);
    }
    for (const struct tree *tree = trees; tree < trees + count; tree++) {
        CHECK_NEAR(apply(&verner_stages[VERNER_END], tree), 1 / tree->density, 1e-14);
        if (tree->order == VERNER_ORDER)
            continue;
        if (tree->order < VERNER_ERROR_POWER)
            CHECK_NEAR(apply(&verner_error, tree), 0, 1e-13);
        for (int power = 1; power <= VERNER_DENSE_DEGREE; power++)
            CHECK_NEAR(apply(&verner_dense[power - 1], tree),
                       power == tree->order ? 1 / tree->density : 0, 1e-10);
        for (int power = 1; power <= VERNER_FREE_DEGREE && tree->order <= VERNER_FREE_ORDER;
             power++)
            CHECK_NEAR(apply(&verner_free[power - 1], tree),
                       power == tree->order ? 1 / tree->density : 0, 1e-12);
    }
    for (const struct tree *tree = trees; tree < trees + count; tree++) {
        double at_end = 0;
        for (int power = 0; power < VERNER_FREE_DEGREE; power++)
            at_end += apply(&verner_free[power], tree);
        CHECK_NEAR(at_end, 1 / tree->density, 1e-12);
    }
    return check_report();
}
