//! CSV tables as people and spreadsheets save them.

mod common;

use std::fs;

use common::{assert_rejected, capture_output, run_model};
use tempfile::{TempDir, tempdir};

fn build_table_model(directory: &TempDir, content: impl AsRef<[u8]>) -> String {
    let path = directory.path().join("in.csv");
    fs::write(&path, content).unwrap();
    format!(
        "set S; param cost{{S}}, <= 1e8; param line{{S}};
         table t IN 'CSV' '{}': S <- [NAME], cost, line ~ RECNO; display cost;",
        path.display()
    )
}

#[test]
fn layout_does_not_change_the_data() {
    let directory = tempdir().unwrap();
    for content in [
        "NAME,cost\nbolt,2\nnut,0.5\n",
        "Name;Cost\nbolt;2\n;\nnut;0.5\n",
        "sep=;\r\nNAME;cost\nbolt;2\nnut;0.5\n",
        "NAME\tcost\nbolt\t2\nnut\t0.5\n",
        "\u{FEFF}NAME,cost\r\nbolt,2\r\n\r\n,\r\nnut,0.5",
        "# Prices\ncost , NAME,note\n2 , bolt,\"a, \"\"b\"\"\nc\"\n5e-1, nut,\n",
        "\"NAME\",\"cost\",\n\"bolt\",\"2\",\n\"nut\",\"0.5\"\n",
        "Prices, in euros\r\n\r\nNAME;cost;a, b\r\nbolt;2;\r\nnut;0,5;\r\n",
        "\"Prices\nof 12\"\" parts\",\ncost,\n,NAME,cost\n,bolt,2\n,nut,0.5\n",
        "# Prices\rNAME,cost\rbolt,2\rnut,0.5\r",
        "#,NAME,cost\n1,bolt,2\n2,nut,0.5\n",
    ] {
        let model = build_table_model(&directory, content) + "display line;";
        let expected = "cost[bolt] = 2|cost[nut] = 0.5|line[bolt] = 1|line[nut] = 2";
        assert_eq!(capture_output(&model), expected, "{content}");
    }
}

#[test]
fn title_that_equals_the_only_field_is_not_the_header() {
    let directory = tempdir().unwrap();
    let model = build_table_model(&directory, "Name,\nNAME,cost\nbolt,2\n");
    let model = model.replace(", cost, line ~ RECNO; display cost;", "; display S;");
    assert_eq!(capture_output(&model), "S:|bolt");
}

/// A table whose records `a` and `b` have these costs.
fn format_costs(delimiter: char, first: &str, second: &str) -> String {
    format!("NAME{delimiter}cost\na{delimiter}{first}\nb{delimiter}{second}\n")
}

#[test]
fn unambiguous_formatted_number_is_parsed() {
    let directory = tempdir().unwrap();
    for (delimiter, text, other_text, expected) in [
        (';', "-2,5", "1", -2.5),
        (';', "0,125", "1", 0.125),
        (';', "1234,567", "1", 1234.567),
        (';', "1,5E-3", "1", 0.0015),
        (';', "1.200,5", "1", 1200.5),
        (';', "1.200.000", "1", 1.2e6),
        (';', "1\u{202f}200,5", "1", 1200.5),
        (';', "1'200.5", "1", 1200.5),
        (';', "1,125", "2,5", 1.125),
        (';', "1.200", "2,5", 1200.0),
        (';', "1.200", "2.5", 1.2),
        (',', "1.200", "1", 1.2),
        (',', "\"2,5\"", "1", 2.5),
        (',', "\"1,200.5\"", "1", 1200.5),
        (',', "\"1,200,000\"", "1", 1.2e6),
        (',', "\"12,34,567\"", "1", 1_234_567.0),
        (',', "−3", "1", -3.0),
        ('\t', "2,5", "1", 2.5),
    ] {
        let model = build_table_model(&directory, format_costs(delimiter, text, other_text));
        assert!(capture_output(&model).starts_with(&format!("cost[a] = {expected}|")), "{text}");
    }
}

#[test]
fn ambiguous_number_is_rejected_with_both_values() {
    let directory = tempdir().unwrap();
    for (delimiter, text, other_text) in [
        (',', "\"1,200\"", "1"),
        (',', "\"1,200\"", "2.5"),
        (',', "1.200", "\"2,5\""),
        (';', "1,200", "1"),
        (';', "1.200", "1"),
        ('\t', "1,200", "1"),
    ] {
        let model = build_table_model(&directory, format_costs(delimiter, text, other_text));
        for expected in ["in.csv:2", "may be 1200 or 1.2", "write `1200` or `1.2000`"] {
            assert_rejected(&model, expected);
        }
    }
}

#[test]
fn a_key_is_a_number_only_if_it_is_unquoted() {
    let directory = tempdir().unwrap();
    let model = build_table_model(&directory, "NAME;cost\n2,5;1\n\"3,5\";2\n1 200;3\n");
    assert_eq!(capture_output(&model), "cost[2.5] = 1|cost['3,5'] = 2|cost['1 200'] = 3");
}

#[test]
fn names_that_differ_in_a_non_utf8_byte_are_distinct() {
    let directory = tempdir().unwrap();
    let model = build_table_model(&directory, b"NAME;cost\nt\xE9;1\nt\xE8;2\nt\xC3\xA9;4\xA0000\n");
    let model = model.replace("display cost;", "display card(S), cost['té'] + 0;");
    assert_eq!(capture_output(&model), "3|4000");
    assert_eq!(
        capture_output("set S; display card(S); data; set S := t\u{10FEE9} t\u{10FEE8};"),
        "2"
    );
}

#[test]
fn a_total_label_without_the_sum_is_data() {
    let directory = tempdir().unwrap();
    let list_warned_lines = |content: &str| {
        let warnings = run_model(&(build_table_model(&directory, content) + "end;")).0.warnings;
        Vec::from_iter(warnings.iter().filter_map(|warning| warning.line()))
    };
    assert_eq!(list_warned_lines("NAME,cost\nbolt,2\nnut,1\nTotal,7\n"), [4]);
    assert_eq!(list_warned_lines("NAME,cost\ntotal,2\nnut,1\n"), []);
    assert_eq!(list_warned_lines("NAME,cost,id\na,5,1\nb,6,2\nTotal fat,7,3\nc,8,4\n"), []);
}

#[test]
fn invalid_table_is_rejected_with_its_line() {
    let directory = tempdir().unwrap();
    for (content, line, cause) in [
        ("Prices\nNAME,costs\nbolt,2\n", 2, "did you mean `costs`"),
        ("bolt,2\nnut,1\n", 1, "no field `NAME`"),
        ("NAME,cost\nbolt,2,5\n", 2, "has 3 fields"),
        ("NAME,cost\nbolt,\"1,20,0\"\n", 2, "needs a number"),
        ("NAME,cost\nbolt,1.2.3\n", 2, "needs a number"),
        ("NAME,cost\nbolt,1 2\n", 2, "needs a number"),
        ("NAME,cost\nbolt,-\n", 2, "needs a number"),
        ("NAME,cost\nbolt,\"\"\n", 2, "needs a number"),
        ("NAME,cost\nbolt,5%\n", 2, "needs a number"),
        ("NAME,cost\nbolt,\n", 2, "is empty"),
        ("NAME,cost\nbolt,1\n\"nut,2\n", 3, "quotes"),
        ("NAME,cost\nbolt,1\nbolt,2\n", 3, "already contains"),
        ("NAME,cost\nbolt,1\n\nnut,2e8\n", 4, "must be <="),
        ("NAME,cost\nbolt,2\nnut,1\nTotal,3\n", 4, "sums the others"),
        ("NAME,cost\nGrand total:,3\nbolt,2\nnut,1\n", 2, "sums the others"),
        ("NAME,cost\na,2\nb,1\nSubtotal,3\nc,4\n", 4, "sums the others"),
        ("year,NAME,cost\n7,a,2\n7,b,1\n7,Total,3\n", 4, "sums the others"),
        ("NAME;cost\na;3,33\nb;3,33\nSumme;6,67\n", 4, "sums the others"),
        ("NAME,cost,mass\nbolt,2,4\nnut,1,5\nTOTAL,,9\n", 4, "sums the others"),
    ] {
        let model = build_table_model(&directory, content);
        assert_rejected(&model, &format!("in.csv:{line}"));
        assert_rejected(&model, cause);
    }
}
