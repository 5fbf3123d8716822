"""Runs a model that is given as text."""

import numpy as np

INTEGRATORS = ["native", "rk8pd", "rkf45", "bsimp", "msbdf"]
OK, INVALID, STEP_LIMIT, DIVERGED = 1, 3, 4, 5


def config_of(tmp_path, text, parameters, **keys):
    (tmp_path / "model.yaml").write_text("name: own\n" + text)
    plain = {name: np.asarray(value).tolist() for name, value in parameters.items()}
    return {"model": "model.yaml", "parameters": plain, **keys}


def close(actual, expected, tolerance):
    np.testing.assert_allclose(actual, np.broadcast_to(expected, np.shape(actual)), rtol=0,
                               atol=tolerance)
