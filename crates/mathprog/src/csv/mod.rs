//! CSV as MathProg's tables use it: a quoted field is a string, even if its text is a number.
//!
//! | Module | Responsibility |
//! |---|---|
//! | `records` | splits the text into records and fields |
//! | `header` | finds the header and the delimiter, below any title rows |
//! | `number` | reads numbers as spreadsheets format them |
//! | `totals` | recognises a row of totals |

mod header;
mod number;
mod records;
mod totals;

pub use self::number::NumberReader;
pub use self::records::{Field, Records};
pub use self::totals::{find_total_row, has_total_label};
use crate::atom::{Atom, SymbolTable};
use crate::format::write_number;

/// Writes a number without quotes and a string with quotes, which is how a reader distinguishes
/// them.
///
/// Text that a spreadsheet would evaluate as a formula gets a leading apostrophe, which reading
/// removes.
pub fn write_field(out: &mut String, value: Atom, symbols: &SymbolTable) {
    if let Some(number) = value.as_number() {
        return write_number(out, number);
    }
    let text = symbols.get_text(value);
    let guard = if looks_like_formula(&text) { "'" } else { "" };
    out.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
}

/// Leading apostrophes are skipped, so that adding one is always reversible.
fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(['=', '+', '-', '@', '\t', '\r', '\n'])
}
