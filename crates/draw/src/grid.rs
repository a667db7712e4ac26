//! Maps subscripts to the points of a square or triangular grid.

use std::collections::{BTreeSet, HashMap};

/// A grid position. Neighbours in a row differ by 2 in `x`, so rows can be offset by half a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Point {
    pub y: usize,
    pub x: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lattice {
    Square,
    Triangular,
}

impl Lattice {
    pub fn are_neighbours(self, a: Point, b: Point) -> bool {
        let down = if self == Self::Square { (0, 1) } else { (1, 1) };
        [(2, 0), down].contains(&(a.x.abs_diff(b.x), a.y.abs_diff(b.y)))
    }
}

/// The distinct values of one subscript: integers sorted by value, and others in input order.
pub(crate) struct Axis {
    /// The index in `labels` of each input value.
    pub indices: Vec<usize>,
    pub labels: Vec<String>,
    pub is_numeric: bool,
}

impl Axis {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a String>) -> Self {
        let values: Vec<&String> = values.into_iter().collect();
        let mut index_by_value = HashMap::new();
        let mut labels: Vec<&String> = values
            .iter()
            .copied()
            .filter(|&value| index_by_value.insert(value, 0).is_none())
            .collect();
        let is_numeric = labels.iter().all(|label| label.parse::<i64>().is_ok());
        if is_numeric {
            labels.sort_by_key(|label| label.parse::<i64>().ok());
        }
        index_by_value.extend(labels.iter().copied().zip(0..));
        Self {
            indices: values.iter().map(|value| index_by_value[value]).collect(),
            labels: labels.into_iter().cloned().collect(),
            is_numeric,
        }
    }

    pub fn len(&self) -> usize {
        self.labels.len()
    }
}

/// The point of each member of a family.
pub(crate) struct Grid {
    pub lattice: Lattice,
    pub points: Vec<Point>,
}

impl Grid {
    pub fn square(rows: &Axis, columns: &Axis) -> Self {
        let indices = rows.indices.iter().zip(&columns.indices);
        Self::from_positions(
            Lattice::Square,
            indices.map(|(&row, &column)| (row, column)).collect(),
        )
    }

    /// Returns a triangle with its apex up, if all (row, column) pairs lie in one half of the
    /// square.
    pub fn triangle(rows: &Axis, columns: &Axis) -> Option<Self> {
        type HalfMapping = fn(usize, usize, usize) -> Option<(usize, usize)>;
        const HALVES: [HalfMapping; 4] = [
            |row, column, _| (column <= row).then_some((row, column)),
            |row, column, _| (row <= column).then_some((column, row)),
            |row, column, last| (row + column <= last).then_some((row + column, column)),
            |row, column, last| Some((row, (row + column).checked_sub(last)?)),
        ];
        let last = rows.len().max(columns.len()) - 1;
        let pairs = || rows.indices.iter().zip(&columns.indices);
        let indices = HALVES.iter().find_map(|map_half| {
            pairs().map(|(&row, &column)| map_half(row, column, last)).collect::<Option<_>>()
        })?;
        (rows.is_numeric && columns.is_numeric)
            .then(|| Self::from_positions(Lattice::Triangular, indices))
    }

    /// Returns a triangle if the (row, column) pairs fill one, and otherwise a square grid.
    pub fn triangle_or_square(rows: &Axis, columns: &Axis) -> Self {
        let triangle = Self::triangle(rows, columns).filter(Self::is_full_triangle);
        triangle.unwrap_or_else(|| Self::square(rows, columns))
    }

    /// Returns a grid numbered in row-major order, if the point count fits a complete `lattice`.
    pub fn from_point_numbers(lattice: Lattice, numbers: &Axis) -> Option<Self> {
        let count = numbers.len();
        let side = if lattice == Lattice::Square { count.isqrt() } else { (2 * count).isqrt() };
        let length = |row| if lattice == Lattice::Square { side } else { row + 1 };
        let positions_by_number: Vec<_> = (0..side)
            .flat_map(|row| (0..length(row)).map(move |position| (row, position)))
            .collect();
        let indices =
            || numbers.indices.iter().map(|&number| positions_by_number[number]).collect();
        (numbers.is_numeric && positions_by_number.len() == count)
            .then(|| Self::from_positions(lattice, indices()))
    }

    /// Builds a grid from each point's row and its position within that row.
    pub fn from_positions(lattice: Lattice, indices: Vec<(usize, usize)>) -> Self {
        let last = indices.iter().map(|&(row, _)| row).max().unwrap_or(0);
        let indent = |row| if lattice == Lattice::Triangular { last - row } else { 0 };
        let points =
            indices.into_iter().map(|(y, position)| Point { y, x: indent(y) + 2 * position });
        Self { lattice, points: points.collect() }
    }

    pub fn collect_distinct_points(&self) -> BTreeSet<Point> {
        self.points.iter().copied().collect()
    }

    pub fn is_full_triangle(&self) -> bool {
        let rows = self.points.iter().map(|point| point.y + 1).max().unwrap_or(0);
        rows > 1 && self.collect_distinct_points().len() == rows * (rows + 1) / 2
    }
}
