//! Renaming and shuffling, so that no solver gains from the order in which a model was written.

use orbitope::{Col, Idx, IndexVec, Indicator, Problem, Row, Term};
use orbitope_base::Rng;

/// The same problem with its variables, rows and terms in random order, and meaningless names.
/// Without a seed it is only renamed.
pub fn shuffle_problem(original: &Problem, seed: Option<u64>) -> Problem {
    let mut rng = seed.map(Rng::with_seed);
    let mut problem = Problem::default();
    problem.sense = original.sense;
    problem.objective_constant = original.objective_constant;

    let mut new_col: IndexVec<Col, Col> = original.variables().indices().collect();
    for (number, col) in collect_shuffled(new_col.indices(), &mut rng).into_iter().enumerate() {
        new_col[col] = problem.add_variable(&format!("x{number}"), original.variables()[col]);
    }

    let mut new_row: IndexVec<Row, Row> = original.row_bounds().indices().collect();
    for (number, row) in collect_shuffled(new_row.indices(), &mut rng).into_iter().enumerate() {
        let terms = original.row_terms(row).iter();
        let terms = terms.map(|&term| Term { col: new_col[term.col], ..term });
        let terms = collect_shuffled(terms, &mut rng);
        new_row[row] = problem.add_row(&format!("c{number}"), original.row_bounds()[row], terms);
    }

    problem.sos.clone_from(&original.sos);
    for (number, set) in problem.sos.iter_mut().enumerate() {
        set.name = format!("s{number}");
        set.members.iter_mut().for_each(|(col, _)| *col = new_col[*col]);
    }
    problem.indicators.clone_from(&original.indicators);
    for Indicator { row, trigger, .. } in &mut problem.indicators {
        (*row, *trigger) = (new_row[*row], new_col[*trigger]);
    }
    problem.indicators.sort_by_key(|indicator| indicator.row.index());
    problem
}

fn collect_shuffled<T>(items: impl Iterator<Item = T>, rng: &mut Option<Rng>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    if let Some(rng) = rng {
        rng.shuffle(&mut items);
    }
    items
}

#[cfg(test)]
mod tests {
    use orbitope::{Bounds, Variable};

    use super::*;

    /// Each row as its bound and its terms, with a variable known by its cost.
    fn get_rows(problem: &Problem) -> Vec<(i64, Vec<(i64, i64)>)> {
        let term =
            |term: &Term| (problem.variables()[term.col].cost as i64, term.coefficient as i64);
        let rows = problem.row_bounds().enumerated();
        rows.map(|(row, bounds)| {
            (bounds.lower as i64, problem.row_terms(row).iter().map(term).collect())
        })
        .collect()
    }

    #[test]
    fn shuffle_changes_only_the_order_and_is_determined_by_the_seed() {
        let mut original = Problem::default();
        for size in 1..10 {
            original.add_variable("", Variable::binary(size.into()));
            let cols = original.variables().indices();
            let terms = cols.map(|col| Term { col, coefficient: col.index() as f64 + 20.0 });
            original.add_row("", Bounds::at_least(size.into()), terms);
        }
        let copy = shuffle_problem(&original, Some(1));
        assert_eq!(copy, shuffle_problem(&original, Some(1)));
        assert_ne!(copy, shuffle_problem(&original, Some(2)));
        assert_eq!(get_rows(&shuffle_problem(&original, None)), get_rows(&original));
        assert_ne!(copy.variables(), original.variables());

        let mut restored = get_rows(&copy);
        assert!(!restored.is_sorted());
        restored.sort();
        assert_ne!(restored, get_rows(&original));
        restored.iter_mut().for_each(|(_, terms)| terms.sort());
        assert_eq!(restored, get_rows(&original));
    }
}
