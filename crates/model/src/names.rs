//! Names packed into one string, since a model may have millions.

use std::ops::Range;

/// A name for every index. Those never set are empty, and at the end they take no space.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    text: String,
    spans: Vec<Range<usize>>,
}

impl Names {
    /// An old name stays in the text, unused.
    pub fn set(&mut self, index: usize, name: &str) {
        if index >= self.spans.len() {
            if name.is_empty() {
                return;
            }
            self.spans.resize(index + 1, 0..0);
        }
        self.spans[index] = self.text.len()..self.text.len() + name.len();
        self.text.push_str(name);
    }

    pub fn get(&self, index: usize) -> &str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        let len = self.spans.len().max(other.spans.len());
        (0..len).all(|index| self.get(index) == other.get(index))
    }
}
