"""What estimators share: labels, folds, the linear model, calibration, scores and saving."""
