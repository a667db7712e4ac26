//! The rendering of diagnostics, for any span.

use orbitope_files::Source;

#[test]
fn diagnostic_shows_location_line_caret_and_note() {
    let source = Source::new("shop.lp", "Maximize\r\n 3 x 2 y\r\nEnd\r\n");
    let expected = "\
error: shop.lp:2:6: expected a sign
  |
2 |  3 x 2 y
  |      ^
  |
  = note: add one";
    assert_eq!(
        source.make_error(15..16, "expected a sign").with_note("add one").to_string(),
        expected
    );
}

#[test]
fn every_span_renders() {
    for text in ["", "\n", "\r\n\r\n", "é\r\n\t漢\0\u{301}\rz", "a\n\n", &"漢\t".repeat(40)] {
        let source = Source::new("f", text);
        for start in 0..text.len() + 3 {
            for end in [0, start, start + 1, start + 5, usize::MAX] {
                let error = source.make_error(start..end, "bad");
                assert!(error.to_string().contains(&format!("f:{}", error.line().unwrap())));
            }
        }
    }
}

#[test]
fn span_at_end_of_file_points_at_the_last_non_empty_line() {
    assert_eq!(Source::new("f", "a\r\nb\rc\n\n").make_error(8..8, "cut short").line(), Some(3));
}

#[test]
fn long_line_and_message_are_truncated() {
    let word = "x".repeat(1 << 20);
    let source = Source::new("f", format!("{word}?{word}"));
    let rendered =
        source.make_error(word.len()..usize::MAX, format!("`{word}` is odd")).to_string();
    assert!(
        rendered.len() < 1000 && rendered.contains("x?x") && rendered.contains("is odd"),
        "{rendered}"
    );
    assert!(rendered.contains("f:1:1048577"), "{rendered}");
}
