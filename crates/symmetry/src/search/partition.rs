//! Ordered partitions of the vertices, with cheap splitting and undoing.
//!
//! Cells are numbered as they arise, and numbers and positions depend on structure alone, never on
//! the names of vertices. So an automorphism that relates two nodes of the search maps each cell
//! of one to the cell of the same number in the other.

use std::ops::Range;

use crate::hash::key;

#[derive(Clone)]
struct Cell {
    span: Range<u32>,
    /// The cell that this one was split from, and its span before the split.
    parent: u32,
    parent_span: Range<u32>,
}

/// An array of the vertices, divided into contiguous cells.
#[derive(Clone)]
pub struct Partition {
    vertices: Vec<u32>,
    positions: Vec<u32>,
    cell_of: Vec<u32>,
    /// The [`key`] of each vertex's cell, cached for refinement.
    labels: Vec<u64>,
    cells: Vec<Cell>,
}

impl Partition {
    /// One cell for each colour.
    pub fn new(colours: &[u64]) -> Self {
        let count = colours.len();
        let mut sorted: Vec<(u64, u32)> = colours.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let mut partition = Self {
            vertices: vec![0; count],
            positions: vec![0; count],
            cell_of: vec![0; count],
            labels: vec![0; count],
            cells: Vec::new(),
        };
        partition.write_vertices(0, sorted.iter().map(|&(_, vertex)| vertex));
        let mut start = 0;
        for class in sorted.chunk_by(|a, b| a.0 == b.0) {
            let span = start..start + class.len() as u32;
            start = span.end;
            let parent = partition.cell_count();
            partition.add_cell(Cell { span: span.clone(), parent, parent_span: span });
        }
        partition
    }

    pub fn cell_count(&self) -> u32 {
        self.cells.len() as u32
    }

    /// Whether every vertex has a cell to itself.
    pub fn is_discrete(&self) -> bool {
        self.cells.len() == self.vertices.len()
    }

    /// The vertices, cell by cell.
    pub fn vertices(&self) -> &[u32] {
        &self.vertices
    }

    pub fn labels(&self) -> &[u64] {
        &self.labels
    }

    pub fn position(&self, vertex: u32) -> usize {
        self.positions[vertex as usize] as usize
    }

    pub fn cell_of(&self, vertex: u32) -> u32 {
        self.cell_of[vertex as usize]
    }

    pub fn parent(&self, cell: u32) -> u32 {
        self.cells[cell as usize].parent
    }

    /// The positions that `cell` covers.
    pub fn span(&self, cell: u32) -> Range<usize> {
        let span = &self.cells[cell as usize].span;
        span.start as usize..span.end as usize
    }

    /// The vertices of `cell`, in an order that any split or undo may change.
    pub fn members(&self, cell: u32) -> &[u32] {
        &self.vertices[self.span(cell)]
    }

    /// Swaps `vertex` into another position of its cell.
    pub fn move_to(&mut self, vertex: u32, position: usize) {
        let old_position = self.position(vertex);
        self.write_vertices(old_position, [self.vertices[position]]);
        self.write_vertices(position, [vertex]);
    }

    /// Overwrites the positions from `start` on. The caller keeps each vertex within its cell.
    pub fn write_vertices(&mut self, start: usize, vertices: impl IntoIterator<Item = u32>) {
        for (position, vertex) in (start..).zip(vertices) {
            self.vertices[position] = vertex;
            self.positions[vertex as usize] = position as u32;
        }
    }

    /// Cuts `cell` into the pieces between consecutive `cuts`, which include both its ends.
    /// The largest piece keeps the number, so a vertex is relabelled only when its cell at least
    /// halves (Hopcroft's trick).
    pub fn split(&mut self, cell: u32, cuts: &[u32]) {
        let pieces = cuts.windows(2).map(|ends| ends[0]..ends[1]);
        let Some(largest) = pieces.clone().rev().max_by_key(Range::len) else { return };
        let parent_span = std::mem::replace(&mut self.cells[cell as usize].span, largest.clone());
        for span in pieces.filter(|piece| *piece != largest) {
            self.add_cell(Cell { span, parent: cell, parent_span: parent_span.clone() });
        }
    }

    /// Moves `vertex` into a new singleton cell. Its cell must have at least two vertices.
    pub fn individualise(&mut self, vertex: u32) {
        let cell = self.cell_of(vertex);
        let Range { start, end } = self.cells[cell as usize].span;
        self.move_to(vertex, end as usize - 1);
        self.split(cell, &[start, end - 1, end]);
    }

    /// Undoes the splits made since there were `cell_count` cells.
    pub fn undo(&mut self, cell_count: u32) {
        while self.cell_count() > cell_count
            && let Some(Cell { span, parent, parent_span }) = self.cells.pop()
        {
            self.assign(span, parent);
            self.cells[parent as usize].span = parent_span;
        }
    }

    fn add_cell(&mut self, cell: Cell) {
        self.assign(cell.span.clone(), self.cell_count());
        self.cells.push(cell);
    }

    fn assign(&mut self, span: Range<u32>, cell: u32) {
        let label = key(cell);
        for &vertex in &self.vertices[span.start as usize..span.end as usize] {
            self.cell_of[vertex as usize] = cell;
            self.labels[vertex as usize] = label;
        }
    }
}
