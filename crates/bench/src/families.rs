//! Puzzle families: MathProg models with a size `n`, and their known optima from the OEIS.

use crate::get_crate_path;
use crate::instance::{Expected, Instance, Origin};

struct Family {
    name: &'static str,
    model: &'static str,
    optimum: fn(usize) -> Option<usize>,
}

const FAMILIES: &[Family] = &[
    Family {
        name: "hearts",
        model: "../../examples/love_hearts.mod",
        // A240114
        optimum: |n| get_term(n, 1, &[1, 2, 4, 6, 8, 10, 12, 14, 17, 20, 22, 25, 28, 31, 34]),
    },
    Family {
        name: "quads",
        model: "../../examples/quad_spoiling.mod",
        // Published solutions of Enigma 82.
        optimum: |n| get_term(n, 4, &[9, 14, 20, 27, 35, 44]),
    },
    Family {
        name: "A227308",
        model: "models/A227308.mod",
        optimum: |n| get_term(n, 1, &[1, 2, 4, 6, 8, 12, 14, 18, 22, 26, 30, 34, 39, 44, 49]),
    },
    Family {
        name: "A227133",
        model: "models/A227133.mod",
        optimum: |n| get_term(n, 1, &[1, 3, 7, 12, 17, 24, 32, 41, 51, 61, 73, 85, 98]),
    },
    Family {
        name: "A271906",
        model: "models/A271906.mod",
        optimum: |n| get_term(n, 1, &[1, 2, 4, 6, 9, 11, 14, 17, 20, 23, 26]),
    },
    Family {
        name: "A319158",
        model: "models/A319158.mod",
        optimum: |n| get_term(n, 1, &[0, 1, 2, 4, 6, 9, 13, 18, 23, 29, 35, 43, 51]),
    },
    Family { name: "A003002", model: "models/A003002.mod", optimum: get_progression_free_optimum },
    Family {
        name: "caps",
        model: "models/caps.mod",
        // A090245
        optimum: |n| get_term(n, 1, &[2, 4, 9, 20, 45, 112]),
    },
    Family {
        name: "queens-domination",
        model: "models/queens_domination.mod",
        // A075458
        optimum: |n| {
            get_term(n, 1, &[1, 1, 1, 2, 3, 3, 4, 5, 5, 5, 5, 6, 7, 8, 9, 9, 9, 9, 10, 11, 11])
        },
    },
    Family {
        name: "covering-code",
        model: "models/covering_code.mod",
        // A000983
        optimum: |n| get_term(n, 1, &[1, 2, 2, 4, 7, 12, 16, 32, 62]),
    },
    // These two are made from a solution.
    Family { name: "sudoku", model: "models/sudoku.mod", optimum: |_| Some(0) },
    Family { name: "nonogram", model: "models/nonogram.mod", optimum: |_| Some(0) },
    Family { name: "polyominoes", model: "models/polyominoes.mod", optimum: |_| None },
    Family {
        name: "golomb",
        model: "models/golomb.mod",
        optimum: |n| get_term(n, 2, &[1, 3, 6, 11, 17, 25, 34, 44, 55, 72, 85]),
    },
    Family { name: "colouring", model: "models/colouring.mod", optimum: |_| None },
    Family {
        name: "peaceable-queens",
        model: "models/peaceable_queens.mod",
        optimum: |n| get_term(n, 1, &[0, 0, 1, 2, 4, 5, 7, 9, 12, 14, 17, 21, 24]),
    },
];

/// Term `n` of a sequence whose known terms begin at `first`.
fn get_term(n: usize, first: usize, terms: &[usize]) -> Option<usize> {
    terms.get(n.checked_sub(first)?).copied()
}

fn get_progression_free_optimum(n: usize) -> Option<usize> {
    /// The sizes at which the optimum first reaches 1, 2, 3, ...
    const STEPS: [usize; 23] =
        [1, 2, 4, 5, 9, 11, 13, 14, 20, 24, 26, 30, 32, 36, 40, 41, 51, 54, 58, 63, 71, 74, 82];
    (n <= *STEPS.last()?).then(|| STEPS.partition_point(|&step| step <= n))
}

/// The instances of `FAMILY-N` or `FAMILY-FIRST..LAST`, if `name` is of that form.
pub fn find_instances(name: &str) -> Option<Vec<Instance>> {
    let (family, sizes) = name.rsplit_once('-')?;
    let family = FAMILIES.iter().find(|known| known.name == family)?;
    let (first, last) = sizes.split_once("..").unwrap_or((sizes, sizes));
    let instance = |n| Instance {
        name: format!("{}-{n}", family.name),
        origin: Origin::Generated { model: get_crate_path(family.model), n },
        expected: (family.optimum)(n)
            .map_or(Expected::Unknown, |optimum| Expected::Optimum(optimum as f64)),
    };
    Some((first.parse().ok()?..=last.parse().ok()?).map(instance).collect())
}

/// Lists the instance name pattern of each family.
pub fn format_patterns() -> String {
    FAMILIES.iter().map(|family| format!("{}-N", family.name)).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use orbitope::{Parameters, Status};

    use super::*;

    #[test]
    fn every_model_gives_its_known_optimum() {
        let names = "hearts-7 quads-4 A227308-7 A227133-5 A003002-19..20 caps-3 \
                     queens-domination-7 covering-code-5 sudoku-70 nonogram-8 golomb-6 \
                     peaceable-queens-5";
        for instance in names.split(' ').flat_map(|name| find_instances(name).unwrap()) {
            let problem = instance.load_problem().unwrap();
            let answer = orbitope::solve(&problem, &Parameters::default()).unwrap();
            assert_eq!(answer.status, Status::Optimal);
            assert_eq!(Expected::Optimum(answer.bound), instance.expected, "{}", instance.name);
        }
    }
}
