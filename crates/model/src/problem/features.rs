//! The features of a problem beyond continuous variables, linear rows and a linear objective.
//!
//! Every engine, presolve rule and writer lists the features that it supports, and rejects a
//! problem with any other. A new feature is therefore rejected everywhere until it is listed.

use std::fmt;

use crate::{Problem, VariableKind};

/// A kind of variable or constraint that needs explicit support.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Integer or semi-integer variables.
    IntegerVariables,
    /// Semi-continuous or semi-integer variables.
    SemiVariables,
    /// Special ordered sets.
    SpecialOrderedSets,
    /// Rows that hold only for one value of a binary variable.
    IndicatorConstraints,
}

impl Feature {
    const ALL: [Self; 4] = [
        Self::IntegerVariables,
        Self::SemiVariables,
        Self::SpecialOrderedSets,
        Self::IndicatorConstraints,
    ];
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::IntegerVariables => "integer variables",
            Self::SemiVariables => "semi-continuous variables",
            Self::SpecialOrderedSets => "SOS constraints",
            Self::IndicatorConstraints => "indicator constraints",
        })
    }
}

/// The set of features that a problem uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ProblemFeatures([bool; Feature::ALL.len()]);

impl ProblemFeatures {
    /// Fails with the first feature of this set that is not in `supported`.
    pub fn check_supported(self, supported: &[Feature]) -> Result<(), Feature> {
        let is_unsupported =
            |feature: &Feature| self.0[*feature as usize] && !supported.contains(feature);
        Feature::ALL.into_iter().find(is_unsupported).map_or(Ok(()), Err)
    }
}

impl Problem {
    /// Returns the features that this problem uses, in time linear in its column count.
    pub fn detect_features(&self) -> ProblemFeatures {
        // The pattern has no `..`, so a new field does not compile until it is classified here.
        let Self {
            sos,
            indicators,
            variables,
            name: _,
            objective_name: _,
            sense: _,
            objective_constant: _,
            tolerances: _,
            variable_names: _,
            row_bounds: _,
            row_terms: _,
            row_names: _,
        } = self;
        let has_kind = |predicate: fn(VariableKind) -> bool| {
            variables.iter().any(|variable| predicate(variable.kind))
        };
        ProblemFeatures(Feature::ALL.map(|feature| match feature {
            Feature::IntegerVariables => has_kind(VariableKind::is_integer),
            Feature::SemiVariables => has_kind(VariableKind::is_semi),
            Feature::SpecialOrderedSets => !sos.is_empty(),
            Feature::IndicatorConstraints => !indicators.is_empty(),
        }))
    }
}
