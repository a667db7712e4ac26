//! The names of the solution methods.

/// A method that solves problems.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Engine {
    /// The bit-parallel search for 0/1 covering and packing.
    BitSearch,
    /// The simplex and barrier methods, for linear programs.
    Lp,
    /// Branch-and-cut, for any mixed-integer program.
    BranchAndCut,
    /// The search that learns clauses from conflicts and uses no LP, for logic puzzles.
    ClauseLearning,
    /// A local search that uses no LP. It finds solutions and proves nothing.
    FeasibilityJump,
    /// Large-neighbourhood search. It finds solutions and proves nothing.
    NeighborhoodSearch,
}

impl Engine {
    /// The name used in logs and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::BitSearch => "bitsearch",
            Self::Lp => "lp",
            Self::BranchAndCut => "branch_and_cut",
            Self::ClauseLearning => "clause_learning",
            Self::FeasibilityJump => "feasibility_jump",
            Self::NeighborhoodSearch => "neighborhood_search",
        }
    }
}
