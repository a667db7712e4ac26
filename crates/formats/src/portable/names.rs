//! Generates unique names that are valid in a format.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

/// GLPK accepts names of up to 255 bytes.
pub(crate) const MAX_NAME_LENGTH: usize = 255;

/// A format's rules for names.
pub(crate) struct NameRules {
    /// Returns its argument if that is a valid character, and otherwise a substitute.
    pub map_character: fn(char) -> char,
    /// Whether a name would be parsed as another token without a leading underscore.
    pub needs_prefix: fn(&str) -> bool,
    pub max_length: usize,
}

impl NameRules {
    pub fn is_valid(&self, name: &str) -> bool {
        (1..=self.max_length).contains(&name.len())
            && name.chars().all(|c| (self.map_character)(c) == c)
            && !(self.needs_prefix)(name)
    }

    /// Returns a valid name that resembles `name`, or `fallback` if `name` is empty.
    pub fn sanitize_name(&self, name: &str, fallback: &str) -> String {
        let name = if name.is_empty() { fallback } else { name };
        let mut sanitized: String =
            name.chars().map(self.map_character).take(self.max_length).collect();
        if (self.needs_prefix)(&sanitized) {
            sanitized = ['_'].into_iter().chain(sanitized.chars()).take(self.max_length).collect();
        }
        sanitized
    }
}

/// Assigns unique names.
pub(crate) struct Namespace<'a> {
    rules: &'a NameRules,
    /// The valid original names, each with whether it has been assigned.
    reserved: FxHashMap<&'a str, bool>,
    generated: FxHashSet<String>,
    /// The last suffix used. It only increases, so duplicate names do not retry the same suffixes.
    suffix: usize,
}

impl<'a> Namespace<'a> {
    /// Reserves each valid name of `names` for the first item that has it.
    pub fn new(rules: &'a NameRules, names: impl Iterator<Item = &'a str>) -> Self {
        let reserved =
            names.filter(|name| rules.is_valid(name)).map(|name| (name, false)).collect();
        Self { rules, reserved, generated: FxHashSet::default(), suffix: 0 }
    }

    /// Returns the name to write for the original `name`.
    pub fn assign_name(&mut self, name: &'a str, fallback: &str) -> Cow<'a, str> {
        match self.reserved.get_mut(name).map(|is_taken| std::mem::replace(is_taken, true)) {
            Some(false) => name.into(),
            _ => self.generate_name(name, fallback).into(),
        }
    }

    /// Returns an unused name that resembles `name`.
    pub fn generate_name(&mut self, name: &str, fallback: &str) -> String {
        let stem = self.rules.sanitize_name(name, fallback);
        let mut candidate = stem.clone();
        while self.reserved.contains_key(candidate.as_str()) || self.generated.contains(&candidate)
        {
            self.suffix += 1;
            let suffix = format!("_{}", self.suffix);
            let max_stem_length = self.rules.max_length.saturating_sub(suffix.len());
            candidate = stem.chars().take(max_stem_length).chain(suffix.chars()).collect();
        }
        self.generated.insert(candidate.clone());
        candidate
    }
}
