"""Formulas that several pages show. `bayeslab.app.notation` colours their symbols."""

from bayeslab import expectations, predictive
from bayeslab.posterior import Gaussian


def signed(value: float, digits: int = 2) -> str:
    """A factor in a product: in brackets if it is negative."""
    return f"({value:.{digits}f})" if value < 0 else f"{value:.{digits}f}"


POSTERIOR = r"p(\w \mid \yy, \X) = \frac{p(\yy \mid \w, \X)\, p(\w)}{p(\yy \mid \X)}"
PREDICTIVE = r"P(\y_\star = 1 \mid \x_\star, \yy, \X) \approx \int \sigma(\w^\top \x_\star)\, q(\w)\, d\w"
VARIANCE = r"\text{variance} = \operatorname{Var}_{\w}\!\left[\sigma(\w^\top \x_\star)\right]"
AVERAGING = (  # The predictive integral in the engine: by sampling, and for a Gaussian q by quadrature.
    predictive.monte_carlo_predictive,
    Gaussian.latent,
    expectations.mean_sigmoid,
    expectations.averaged_probits,
)
