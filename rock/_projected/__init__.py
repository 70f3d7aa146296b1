"""The projected methods as functions. `rock.projected` wraps them as estimators."""
