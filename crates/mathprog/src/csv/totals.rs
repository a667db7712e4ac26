//! Detects a spreadsheet's row of totals, which would double every sum if it were read as data.

use super::number::parse_with_each_mark;
use super::records::Records;
use crate::error::Span;

/// The words of a label, in English, German, Dutch, Italian, Spanish, Portuguese, French, Russian,
/// Japanese and Chinese. `All` is the label of pandas.
const TOTAL_WORDS: [&str; 18] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "totaal",
    "totale",
    "suma",
    "soma",
    "somme",
    "Итого",
    "合計",
    "合计",
    "总计",
    "all",
];
/// A total may differ from the sum by this fraction, since the displayed values are rounded.
const RELATIVE_TOLERANCE: f64 = 0.005;

/// Whether a word such as `Total` is in the first field that is not empty, or is all of a later one.
pub fn has_total_label(records: &Records) -> bool {
    let mut texts = records.iter_fields().map(str::trim).filter(|text| !text.is_empty());
    let first_words = texts.next().unwrap_or_default().split([' ', ':', '(']);
    let mut words = first_words.chain(texts);
    words.any(|word| TOTAL_WORDS.iter().any(|total| total.eq_ignore_ascii_case(word)))
}

/// Finds a record with a total label whose value, in some column, is the sum of all other records.
/// Also finds a subtotal: a record whose numbers are all sums of the two or more records above it.
pub fn find_total_row(table: &Records) -> Option<Span> {
    let mut table_sums = Vec::new();
    let mut records = table.restart();
    while let Ok(true) = records.advance() {
        add_record(&mut table_sums, &records);
    }
    let mut sums_above = vec![[0.0; 2]; table_sums.len()];
    let mut records = table.restart();
    while let Ok(true) = records.advance() {
        if has_total_label(&records) {
            // The sum of the table counts the total as well, and so is twice the total.
            let is_total = compare_with_sums(&records, &table_sums, 2.0).contains(&true);
            let matches_above = compare_with_sums(&records, &sums_above, 1.0);
            let is_subtotal = matches_above.contains(&true) && !matches_above.contains(&false);
            if is_total || is_subtotal && records.record_number() > 2 {
                return Some(records.span());
            }
        }
        add_record(&mut sums_above, &records);
    }
    None
}

/// A field's value, or a column's sum, with a decimal point and with a decimal comma. Text counts
/// as 0.
type ValuesByMark = [f64; 2];

fn list_values(records: &Records) -> impl Iterator<Item = ValuesByMark> {
    records.iter_fields().map(|text| parse_with_each_mark(text).map(Option::unwrap_or_default))
}

/// For each nonzero number of the record, whether its column's sum is `factor` times that number.
fn compare_with_sums(records: &Records, sums: &[ValuesByMark], factor: f64) -> Vec<bool> {
    let is_near = |(value, sum): (&f64, &f64)| {
        (sum - factor * value).abs() < RELATIVE_TOLERANCE * value.abs()
    };
    let numbers = list_values(records).zip(sums).filter(|(values, _)| *values != [0.0; 2]);
    numbers.map(|(values, sums)| values.iter().zip(sums).any(is_near)).collect()
}

fn add_record(sums: &mut Vec<ValuesByMark>, records: &Records) {
    for (column, [with_point, with_comma]) in list_values(records).enumerate() {
        sums.resize(sums.len().max(column + 1), [0.0; 2]);
        sums[column] = [sums[column][0] + with_point, sums[column][1] + with_comma];
    }
}
