//! Symmetric packings with a few other rows and defined variables.

use orbitope_base::Rng;
use orbitope_model::{Bounds, Col, Indicator, Problem, Sense, Term, Variable};

use crate::choose_item;

/// Returns a maximisation in small integer variables with the lower bound 0. Its forbidden sets are
/// invariant under rotation, or under all permutations of two halves. One in five has no objective.
pub fn generate_packing_with_side_rows(rng: &mut Rng) -> Problem {
    let (mut problem, item_count) = (Problem::default(), rng.usize(6..=11));
    problem.sense = Sense::Maximize;
    let max_weight = choose_item(rng, &[0, 1, 1, 1, 3]);
    let items = Vec::from_iter((0..item_count).map(|index| {
        let weight = rng.i32(max_weight.min(1)..=max_weight);
        problem.add_variable(&format!("x{index}"), Variable::binary(weight.into()))
    }));
    let mut builder = Builder { problem, items, rng: rng.fork() };
    if rng.u32(..8) == 0 {
        builder.add_bipartite_rows();
    } else {
        (0..rng.usize(2..=4)).for_each(|_| builder.add_rotated_rows());
    }
    if max_weight == 0 {
        let bounds = builder.draw_bounds(3);
        builder.add_row(bounds, builder.items.clone().into_iter().map(|col| (col, 1.0)));
    }
    (0..rng.usize(1..=3)).for_each(|_| builder.add_side_constraint());
    builder.problem
}

struct Builder {
    problem: Problem,
    items: Vec<Col>,
    rng: Rng,
}

impl Builder {
    fn add_row(&mut self, bounds: Bounds, terms: impl IntoIterator<Item = (Col, f64)>) {
        let name = format!("r{}", self.problem.row_bounds().len());
        let terms = terms.into_iter().map(|(col, coefficient)| Term { col, coefficient });
        self.problem.add_row(&name, bounds, terms);
    }

    fn forbid_set(&mut self, cols: &[Col]) {
        self.add_row(Bounds::at_most(cols.len() as f64 - 1.0), cols.iter().map(|&col| (col, 1.0)));
    }

    fn add_rotated_rows(&mut self) {
        let (count, length) = (self.items.len(), self.rng.usize(2..=4));
        let offsets = self.rng.choose_multiple(0..count, length);
        for shift in 0..count {
            self.forbid_set(&Vec::from_iter(
                offsets.iter().map(|it| self.items[(it + shift) % count]),
            ));
        }
    }

    fn add_bipartite_rows(&mut self) {
        let items = self.items.clone();
        let (left, right) = items.split_at(items.len() / 2);
        for (index, &first) in left.iter().enumerate() {
            for &second in &left[..index] {
                right.iter().for_each(|&third| self.forbid_set(&[first, second, third]));
            }
        }
    }

    fn draw_bounds(&mut self, middle: i32) -> Bounds {
        let value = f64::from(middle + self.rng.i32(-1..=1));
        choose_item(&mut self.rng, &[Bounds::at_most, Bounds::at_least, Bounds::exactly])(value)
    }

    fn draw_items(&mut self, count: usize) -> Vec<Col> {
        let mut items = self.rng.choose_multiple(self.items.iter().copied(), count);
        self.rng.shuffle(&mut items);
        items
    }

    fn add_auxiliary(&mut self, upper: i32, cost: f64) -> Col {
        let name = format!("y{}", self.problem.variables().len());
        self.problem.add_variable(&name, Variable::integer(Bounds::new(0.0, upper.into()), cost))
    }

    fn add_side_constraint(&mut self) {
        let length = self.rng.usize(2..=self.items.len());
        let subset = self.draw_items(length);
        let sum = Vec::from_iter(subset.iter().map(|&col| (col, 1.0)));
        let [first, second, third] = self.draw_items(3)[..] else { unreachable!() };
        let cost = self.problem.variables()[first].cost * f64::from(self.rng.i32(-1..=1));
        match self.rng.u32(..12) {
            0 => self.add_row(Bounds::at_most(0.0), [(first, 1.0), (second, -1.0)]),
            1 => {
                let bounds = self.draw_bounds(2);
                self.add_row(bounds, sum);
            }
            2 => {
                let scale = choose_item(&mut self.rng, &[1.0, 0.1, -0.7]);
                let terms = Vec::from_iter(subset.iter().map(|&col| {
                    (col, scale * f64::from(self.rng.i32(1..=5) - 2 * self.rng.i32(0..=1) * 3))
                }));
                self.add_row(Bounds::at_most(scale * 2.0), terms);
            }
            3 => {
                let (half, parity) = (self.add_auxiliary(3, 0.0), self.rng.i32(0..=1));
                self.add_row(Bounds::exactly(parity.into()), sum.into_iter().chain([(half, -2.0)]));
            }
            4 => {
                let (total, bounds) = (self.add_auxiliary(3, cost), self.draw_bounds(0));
                self.add_row(bounds, sum.into_iter().take(4).chain([(total, -1.0)]));
            }
            5 => self.add_row(Bounds::exactly(0.0), [(first, 1.0), (second, -1.0)]),
            6 => {
                let complement = self.add_auxiliary(1, cost);
                self.add_row(Bounds::exactly(1.0), [(first, 1.0), (complement, 1.0)]);
                self.add_row(Bounds::at_least(0.0), [(complement, 1.0), (second, -1.0)]);
            }
            7 => {
                let both = self.add_auxiliary(1, 0.0);
                self.add_row(Bounds::at_most(1.0), [(first, 1.0), (second, 1.0), (both, -1.0)]);
                self.forbid_set(&[both, third]);
                for operand in [first, second].into_iter().take(self.rng.usize(1..=2)) {
                    self.add_row(Bounds::at_most(0.0), [(both, 1.0), (operand, -1.0)]);
                }
            }
            8 => {
                let bounds = self.draw_bounds(1);
                self.add_row(bounds, sum);
                let row = self.problem.row_bounds().indices().last().unwrap();
                self.problem.indicators.push(Indicator {
                    row,
                    trigger: first,
                    when_one: self.rng.bool(),
                });
            }
            9 => {
                let weights = self
                    .items
                    .iter()
                    .map(|&col| (col, self.problem.variables()[col].cost.max(1.0)));
                let (terms, bounds) = (Vec::from_iter(weights), self.draw_bounds(4));
                self.add_row(bounds, terms);
            }
            10 => self.forbid_set(&subset),
            _ => self.problem.variable_mut(first).cost *= -1.0,
        }
    }
}
