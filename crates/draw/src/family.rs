//! Variables that share a name and differ in their subscripts.

use std::collections::HashMap;

/// The variables `name[...]` that have the same number of subscripts.
pub(crate) struct Family {
    pub name: String,
    /// The variable index of each member.
    pub variables: Vec<usize>,
    /// For each subscript, its value in each member.
    pub subscripts: Vec<Vec<String>>,
}

/// Groups `names` into families, in order of first appearance.
pub(crate) fn group_families<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    let mut family_indices = HashMap::new();
    for (variable, name) in names.into_iter().enumerate() {
        let Some((name, subscripts)) = split_name(name) else { continue };
        let family_index = *family_indices.entry((name, subscripts.len())).or_insert_with(|| {
            let subscripts = vec![Vec::new(); subscripts.len()];
            families.push(Family { name: name.to_owned(), variables: Vec::new(), subscripts });
            families.len() - 1
        });
        let family = &mut families[family_index];
        family.variables.push(variable);
        family.subscripts.iter_mut().zip(subscripts).for_each(|(values, value)| values.push(value));
    }
    families
}

/// Splits `x[1,a]`, `x(1,a)`, PuLP's `x_(1,_2)` or `x_1_2` into a name and subscripts.
fn split_name(name: &str) -> Option<(&str, Vec<String>)> {
    if let (Some(open), Some(unclosed)) = (name.find(['[', '(']), name.strip_suffix([']', ')'])) {
        return Some((name[..open].trim_end_matches('_'), split_subscripts(&unclosed[open + 1..])));
    }
    let (mut stem, mut subscripts) = (name, Vec::new());
    while let Some((before, last)) = stem.rsplit_once('_')
        && last.parse::<u32>().is_ok()
    {
        stem = before;
        subscripts.push(last.to_owned());
    }
    subscripts.reverse();
    (!subscripts.is_empty()).then_some((stem, subscripts))
}

/// Splits `list` at the commas outside MathProg's quotes, in which `''` is an escaped quote.
fn split_subscripts(list: &str) -> Vec<String> {
    let mut subscripts = Vec::new();
    let mut rest = list;
    loop {
        rest = rest.trim_start_matches([' ', '_', '(']);
        let mut is_quoted = false;
        let end = rest.find(|character| {
            is_quoted ^= character == '\'' && rest.starts_with('\'');
            character == ',' && !is_quoted
        });
        let text = rest[..end.unwrap_or(rest.len())].trim_end();
        subscripts.push(match text.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')) {
            Some(quoted) => quoted.replace("''", "'"),
            None if text.contains('(') => text.to_owned(),
            None => text.trim_end_matches(')').to_owned(),
        });
        match end {
            Some(comma) => rest = &rest[comma + 1..],
            None => return subscripts,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn split_name_accepts_each_subscript_syntax() {
        for name in [
            "my_x[1,22]",
            "my_x[1, 22]",
            "my_x(1,22)",
            "my_x_(1,_22)",
            "my_x_1_22",
            "my_x[(1, 22)]",
        ] {
            assert_eq!(split_name(name), Some(("my_x", vec!["1".into(), "22".into()])), "{name}");
        }
        assert_eq!(
            split_name("x['a,b','it''s',O'Neil,c]").unwrap().1,
            ["a,b", "it's", "O'Neil", "c"]
        );
        assert_eq!(split_name("total_cost"), None);
    }
}
