use orbitope::{Bounds, General, IisMember, Model, ModelError, Status, Variable, VariableKind};
use orbitope_base::Rng;
use orbitope_samples::get_seed_range;

use crate::{choose_item, create_job, draw_bounds, draw_comparison, solve};

/// Adds random requirements until there is no solution, and checks the conflict found.
fn check_random_iis(seeds: u64, variable: fn(&mut Rng) -> Variable, with_indicators: bool) {
    for seed in get_seed_range(seeds) {
        let rng = &mut Rng::with_seed(seed);
        let mut model = Model::default();
        let vars = Vec::from_iter((0..6).map(|_| model.add_var("", variable(rng))));
        let triggers = [(); 2].map(|()| model.add_var("", Variable::binary(0.0)));
        if !with_indicators {
            model.remove(&triggers, &[]);
        }
        while solve(&model).status() != Status::Infeasible {
            let comparison = draw_comparison(rng, &vars);
            if with_indicators && rng.bool() {
                let indicator =
                    General::Indicator(choose_item(rng, &triggers), rng.bool(), comparison);
                model.add_general("", indicator).unwrap();
            } else {
                model.add_constr("", comparison);
            }
        }
        let conflict = model.conflict(&create_job()).unwrap();
        let status = |members: &[IisMember]| solve(&model.restricted_to(members)).status();
        assert!(conflict.is_irreducible, "seed {seed}");
        assert_eq!(status(&conflict.members), Status::Infeasible, "seed {seed}");
        for position in 0..conflict.members.len() {
            let mut fewer = conflict.members.clone();
            fewer.remove(position);
            assert_eq!(status(&fewer), Status::Optimal, "seed {seed}");
        }
    }
}

#[test]
fn the_iis_of_a_linear_program_is_irreducible() {
    check_random_iis(300, |rng| Variable::continuous(draw_bounds(rng), 0.0), false);
}

#[test]
fn the_iis_of_a_mip_is_irreducible() {
    let variable = |rng: &mut Rng| match rng.u8(..3) {
        0 => Variable::continuous(draw_bounds(rng), 0.0),
        _ => Variable::binary(0.0),
    };
    check_random_iis(60, variable, true);
}

#[test]
fn integrality_alone_can_be_the_cause() {
    let mut model = Model::default();
    let x = model.add_var("x", Variable::continuous(Bounds::new(0.0, 9.0), 0.0));
    let odd = model.add_constr("odd", (2.0 * x).equals(5.0));
    assert_eq!(model.conflict(&create_job()), Err(ModelError::Feasible));
    model.set_kind(x, VariableKind::Integer);
    assert_eq!(model.conflict(&create_job()).unwrap().members, [IisMember::Constr(odd)]);
    model.remove(&[], &[odd]);
    model.set_var_bounds(x, Bounds::new(5.0, 1.0));
    assert_eq!(
        model.conflict(&create_job()).unwrap().members,
        [IisMember::LowerBound(x), IisMember::UpperBound(x)]
    );
}
