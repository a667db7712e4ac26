//! The state of an enumeration, in space linear in the number of decisions.
//!
//! The solutions enumerated so far are those to the left of a path in the decision tree. The solver
//! replays the path before it makes new decisions, so it needs no blocking clause for each
//! solution, and can still learn, backjump and restart.
//!
//! Source: Gebser, Kaufmann, Neumann and Schaub, "Conflict-driven answer set enumeration" (2007).

use orbitope_propagate::Literal;

#[derive(Clone, Default)]
pub(crate) struct Path {
    /// Each decision, and whether its opposite is yet to be searched.
    branches: Vec<(Literal, bool)>,
}

impl Path {
    pub fn len(&self) -> usize {
        self.branches.len()
    }

    pub fn get_decision(&self, level: usize) -> Literal {
        self.branches[level].0
    }

    pub fn extend(&mut self, decisions: impl Iterator<Item = Literal>) {
        self.branches.extend(decisions.map(|decision| (decision, true)));
    }

    /// Advances to the next branch after the first `len` decisions. If there is none, the path
    /// becomes empty.
    pub fn advance_branch(&mut self, len: usize) {
        self.branches.truncate(len);
        while let Some((decision, has_opposite)) = self.branches.pop() {
            if has_opposite {
                return self.branches.push((decision.negated(), false));
            }
        }
    }
}
