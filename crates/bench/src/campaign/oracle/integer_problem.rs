//! A problem restated in integers.

use dashu_int::IBig;
use orbitope::{Bounds, Idx, Problem, SosKind};

use super::tableau::{Range, Tableau};

/// Ranges for some variables of a [`Tableau`].
pub type Restriction = Vec<(usize, Range)>;

pub struct IntegerProblem {
    pub tableau: Tableau,
    /// The unconditional bounds.
    pub bounds: Restriction,
    /// Indicators, sets and semi-continuous variables: of each list, one member must hold.
    pub choices: Vec<Vec<Restriction>>,
    /// The tableau's values are this many times the problem's.
    pub unit: IBig,
    /// Its costs are this many times the problem's, as ones to minimise.
    pub cost_unit: IBig,
}

impl IntegerProblem {
    pub fn from_problem(problem: &Problem, interpretation: DecimalInterpretation) -> Self {
        let (variables, row_bounds) = (problem.variables(), problem.row_bounds());
        let all_bounds = variables.iter().map(|variable| &variable.bounds).chain(row_bounds.iter());
        let places = interpretation
            .decimal_places(all_bounds.flat_map(|bounds| [bounds.lower, bounds.upper]));
        let range = |bounds: Bounds, more_places: i32| {
            let end = |end: f64| {
                end.is_finite()
                    .then(|| interpretation.shift_decimal_point(end, places + more_places))
            };
            Range(end(bounds.lower), end(bounds.upper))
        };
        let fixed = |variable: usize, value: f64| (variable, range(Bounds::exactly(value), 0));
        let (mut rows, mut bounds, mut choices) = (Vec::new(), Vec::new(), Vec::new());

        for (index, variable) in variables.iter().enumerate() {
            let within = (index, range(variable.bounds, 0));
            if variable.kind.is_semi() {
                choices.push(vec![vec![fixed(index, 0.0)], vec![within]]);
            } else {
                bounds.push(within);
            }
        }
        for (row, &row_bounds) in row_bounds.enumerated() {
            let mut dense = vec![0.0; variables.len()];
            problem
                .row_terms(row)
                .iter()
                .for_each(|term| dense[term.col.index()] = term.coefficient);
            let (entries, row_places) = interpretation.scale_to_integers(&dense);
            let holds = (variables.len() + row.index(), range(row_bounds, row_places));
            rows.push(entries);
            let before = choices.len();
            for indicator in problem.indicators.iter().filter(|indicator| indicator.row == row) {
                let is_off = fixed(indicator.trigger.index(), f64::from(!indicator.when_one));
                choices.push(vec![vec![is_off], vec![holds.clone()]]);
            }
            bounds.extend((choices.len() == before).then_some(holds));
        }
        for set in &problem.sos {
            let width = if set.kind == SosKind::One { 1 } else { 2 };
            let restrict_to_window = |window: &[_]| {
                let others = set.members.iter().filter(|member| !window.contains(*member));
                others.map(|(col, _)| fixed(col.index(), 0.0)).collect()
            };
            choices.extend(
                (set.members.len() > width)
                    .then(|| set.members.windows(width).map(restrict_to_window).collect()),
            );
        }
        let costs =
            Vec::from_iter(variables.iter().map(|variable| problem.sense.sign() * variable.cost));
        let (costs, cost_places) = interpretation.scale_to_integers(&costs);
        rows.push(costs);
        let [unit, cost_unit] =
            [places, cost_places].map(|places| interpretation.shift_decimal_point(1.0, places));
        Self { tableau: Tableau::new(rows), bounds, choices, unit, cost_unit }
    }
}

/// How a double is converted to an exact decimal.
#[derive(Clone, Copy)]
pub enum DecimalInterpretation {
    /// The shortest decimal that gives it, which is what its author typed.
    Shortest,
    /// Its own value, to far more digits than matter.
    Stored,
}

impl DecimalInterpretation {
    /// The numbers with their decimal points moved far enough, and how far that is.
    fn scale_to_integers(self, numbers: &[f64]) -> (Vec<IBig>, i32) {
        let places = self.decimal_places(numbers.iter().copied());
        (numbers.iter().map(|&number| self.shift_decimal_point(number, places)).collect(), places)
    }

    fn decimal_places(self, numbers: impl Iterator<Item = f64>) -> i32 {
        numbers
            .filter(|number| number.is_finite())
            .map(|number| -self.to_decimal(number).1)
            .fold(0, i32::max)
    }

    fn shift_decimal_point(self, number: f64, places: i32) -> IBig {
        let (digits, exponent) = self.to_decimal(number);
        digits * IBig::from(10).pow((exponent + places) as usize)
    }

    /// The digits of a number, and the power of ten that they are multiplied by.
    fn to_decimal(self, number: f64) -> (i128, i32) {
        let text = match self {
            _ if number as i32 as f64 == number => return (number as i128, 0),
            Self::Shortest => format!("{number:e}"),
            Self::Stored => format!("{number:.30e}"),
        };
        let (mantissa, exponent) = text.split_once('e').expect("the number is finite");
        let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
        let parsed = mantissa.replace('.', "").parse().ok().zip(exponent.parse::<i32>().ok());
        parsed
            .map(|(digits, exponent)| (digits, exponent - decimals))
            .expect("both parts are integers")
    }
}
