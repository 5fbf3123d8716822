"""From SymPy's equations to a model file. `model` and `names` can be imported without SymPy."""
