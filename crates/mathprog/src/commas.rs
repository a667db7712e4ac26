//! Detects decimal commas and thousands separators in a data block.
//!
//! The language reads `2,5` as two numbers, so `param p := 1 2,5 2 3,5;` is valid and sets `p[1]`,
//! `p[5]` and `p[3]`. Each such comma shifts the rest of the block by one position. Commas that are
//! meant as separators keep one position in their records, as in `1,10 2,20` or `1 10,2 20,3 30`.

use crate::error::Span;

/// The role of a number in its record.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Subscript,
    Value,
}

/// The state for one data block.
#[derive(Default)]
pub struct CommaDetector {
    previous_atom: Option<(Span, Position)>,
    /// The first token pair such as `2,5`, with the positions of its two numbers.
    first_pair: Option<(Span, [Position; 2])>,
    /// The span of `first_pair`, if a later pair has other positions.
    pub ambiguous_span: Option<Span>,
}

impl CommaDetector {
    /// Records the next atom of the block, which is at `span` in `text`.
    pub fn add_atom(&mut self, text: &str, span: Span, position: Position) {
        let Some((previous_span, previous_position)) = self.previous_atom.replace((span, position))
        else {
            return;
        };
        let (pair_span, positions) = (previous_span.extend_to(span), [previous_position, position]);
        if previous_span.end + 1 == span.start
            && positions.contains(&Position::Value)
            && is_comma_number(text, pair_span)
        {
            let (first_span, first_positions) =
                *self.first_pair.get_or_insert((pair_span, positions));
            if positions != first_positions {
                self.ambiguous_span = Some(first_span);
            }
        }
    }
}

/// Whether `span` is an entire word of digits around a comma.
fn is_comma_number(text: &str, span: Span) -> bool {
    let is_number =
        |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte));
    text[span.bytes()]
        .split_once(',')
        .is_some_and(|(left, right)| is_number(left) && is_number(right))
        && !text[..span.start as usize].ends_with(',')
        && !text[span.end as usize..].starts_with(',')
}
