//! Implied-bound cuts: where probing has shown that a binary implies a bound, the bound rises in
//! proportion as the binary does.

use orbitope_propagate::View;

use super::{Cut, SeparationContext};

const MIN_VIOLATION: f64 = 1e-4;

pub(super) fn separate(context: &mut SeparationContext) -> Vec<Cut> {
    let SeparationContext { presolved, point, .. } = *context;
    let generate_cuts = |view: View| {
        let violated = point.iter_variable_bounds(presolved, view).filter(|variable_bound| {
            -variable_bound.distance > MIN_VIOLATION * variable_bound.slope.max(1.0)
        });
        violated.map(move |variable_bound| {
            let limit = variable_bound.slope
                * point.get_bound_and_distance(variable_bound.trigger).0
                - point.get_bound_and_distance(view).0;
            Cut::new(
                vec![variable_bound.trigger.to_term(variable_bound.slope), view.to_term(-1.0)],
                limit,
            )
        })
    };
    presolved
        .cols()
        .flat_map(|col| [View::from_col(col), !View::from_col(col)])
        .flat_map(generate_cuts)
        .collect()
}
