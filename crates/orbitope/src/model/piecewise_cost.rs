//! Piecewise-linear terms of the objective.
//!
//! Each is a [`General::Piecewise`] whose result is an auxiliary variable with cost 1. If the
//! function is convex (concave, when maximising), the best weighted mean of its points lies on its
//! graph, so the special ordered set is redundant and a linear program stays one.

use orbitope_model::{Bounds, Variable};

use super::{GenConstr, General, Model, ModelError, Var};

/// Slopes within this relative difference are equal, since collinear points carry roundoff error.
const SLOPE_TOLERANCE: f64 = 1e-10;

impl Model {
    /// Adds `f(x)` to the first objective, where `f` is the function through `points` that
    /// [`General::Piecewise`] describes.
    ///
    /// Returns the auxiliary variable that equals `f(x)`, and the constraint that defines it.
    /// Change neither: to delete the term, [`remove`](Self::remove) that variable or `x`.
    pub fn add_piecewise_cost(
        &mut self,
        x: Var,
        mut points: Vec<(f64, f64)>,
    ) -> Result<(Var, GenConstr), ModelError> {
        let name = format!("{}_cost", self.var_name(x));
        points.dedup();
        General::Piecewise { x, y: x, points: points.clone() }.validate(&name)?;
        let y = self.add_var(&name, Variable::continuous(Bounds::FREE, 1.0));
        let handle = self.add_general(&name, General::Piecewise { x, y, points })?;
        self.piecewise_costs.insert(handle, y);
        Ok((y, handle))
    }

    /// Whether `handle` is from [`add_piecewise_cost`](Self::add_piecewise_cost), and its function
    /// is convex when minimising or concave when maximising.
    pub fn is_convex_cost(&self, handle: GenConstr) -> bool {
        let Some((_, General::Piecewise { points, .. })) = self.get_general_constraint(handle)
        else {
            return false;
        };
        let slopes = points.windows(2).map(|pair| {
            let ((x0, y0), (x1, y1)) = (pair[0], pair[1]);
            self.sense().sign() * (y1 - y0) / (x1 - x0)
        });
        self.piecewise_costs.contains_key(&handle)
            && slopes.clone().all(f64::is_finite)
            && slopes.is_sorted_by(|left, right| left - right <= SLOPE_TOLERANCE * left.abs())
    }

    /// Whether the model is a linear program apart from convex costs. With several objectives, the
    /// first need not be optimised, so its costs keep their sets.
    pub(super) fn is_convex_piecewise_lp(&self) -> bool {
        self.objectives.is_empty()
            && self.list_general_constraints().all(|handle| self.is_convex_cost(handle))
            && self.problem.is_continuous()
    }
}
