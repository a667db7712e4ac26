//! Random edits through the public API.

use orbitope::{Expr, Model, Sense, Variable, VariableKind};
use orbitope_base::Rng;
use orbitope_samples::choose_item;
use orbitope_samples::linear::{draw_bounds_around, draw_entries, draw_small_integer};

/// Makes the one to three edits that `seed` determines.
pub fn apply_edits(seed: u32, model: &mut Model) {
    let rng = &mut Rng::with_seed(seed.into());
    (0..rng.u8(1..=3)).for_each(|_| apply_random_edit(model, rng));
}

fn apply_random_edit(model: &mut Model, rng: &mut Rng) {
    let (var, constr) = (rng.choice(model.vars().to_vec()), rng.choice(model.constrs().to_vec()));
    let (value, bounds) =
        (draw_small_integer(rng), draw_bounds_around(draw_small_integer(rng).max(0.0), rng));
    let terms = draw_entries(model.vars().len(), rng).into_iter();
    let sum: Expr = terms.map(|(col, factor)| factor * model.vars()[col]).sum();
    match (rng.u8(..13), var, constr) {
        (0, Some(var), _) => model.set_var_bounds(var, bounds),
        (1, Some(var), _) => model.set_cost(var, value),
        (2, Some(var), _) => model
            .set_kind(var, choose_item(rng, &[VariableKind::Continuous, VariableKind::Integer])),
        (3, Some(var), _) => model.set_start(var, Some(value)),
        (4, Some(var), _) => model.set_priority(var, value as i32),
        (5, Some(var), _) => model.remove(&[var], &[]),
        (6, _, Some(constr)) => model.remove(&[], &[constr]),
        (7, _, Some(constr)) => model.set_constr_bounds(constr, bounds),
        (8, Some(var), Some(constr)) => model.set_coefficient(constr, var, value),
        (9, ..) => model.set_sense(choose_item(rng, &[Sense::Minimize, Sense::Maximize])),
        (10, ..) => model.set_objective(sum + value),
        (11, ..) => _ = model.add_constr("", sum.within(bounds)),
        _ => {
            let column = draw_entries(model.constrs().len(), rng).into_iter();
            let column = Vec::from_iter(column.map(|(row, entry)| (model.constrs()[row], entry)));
            model.add_column("", Variable::continuous(bounds, value), &column);
        }
    }
}
