"""scikit-learn estimators around the methods. Commands and pages call the functions instead."""
