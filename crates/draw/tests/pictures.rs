//! Layout detection, cell positions and the escaping of names.

use orbitope_draw::{Board, DrawError, DrawOptions, Layout, Picture};

/// Draws variables that are separated by spaces. `name=3` gives a value, and `*name` is 1.
fn draw_variables(variables: &str, options: &DrawOptions) -> Result<Picture, DrawError> {
    let (names, values): (Vec<&str>, Vec<f64>) = variables
        .split(' ')
        .map(|variable| match (variable.strip_prefix('*'), variable.split_once('=')) {
            (Some(name), _) => (name, 1.0),
            (_, Some((name, value))) => (name, value.parse().unwrap()),
            _ => (variable, 0.0),
        })
        .unzip();
    let mut picture = Picture::new(Board::from_names(names, options)?);
    picture.add_solution(&values, "");
    Ok(picture)
}

#[track_caller]
fn assert_drawn(variables: &str, lines: &[&str]) {
    let text = draw_variables(variables, &DrawOptions::default()).unwrap().to_text(false);
    assert_eq!(Vec::from_iter(text.lines()), lines);
}

#[test]
fn cells_are_placed_by_their_subscripts_in_any_order() {
    assert_drawn("*queen[10,1] queen[9,1] queen[10,2] *queen[9,2]", &["· ♛", "♛ ·"]);
    assert_drawn("x_0_0=12 x_0_1 x_1_0=0.5 x_1_1=1", &[" 12   ·", "0.5   1"]);
    assert_drawn("*x[1] x[2] *x[3]", &["1 · 3"]);
}

#[test]
fn each_triangle_indexing_is_detected() {
    for triangle in [
        "*x[1,1] x[2,1] *x[2,2]",
        "*x[0,0] x[0,1] *x[1,1]",
        "*x[0,0] x[1,0] *x[0,1]",
        "*x[0,1] x[1,0] *x[1,1]",
        "*x[1,0,0] x[0,1,0] *x[0,0,1]",
    ] {
        assert_drawn(triangle, &[" ●", "· ●"]);
    }
}

#[test]
fn values_and_overlays_are_distinguishable_without_colour() {
    assert_drawn("*x[1,1,7] x[1,1,8] x[1,2,7] *x[1,2,8]", &["7 8"]);
    assert_drawn("*x[1,1,7] *x[1,1,8]", &["7, 8"]);
    assert_drawn(
        "*white[1,1] white[1,2] black[1,1] *black[1,2]",
        &["W B", "W 1 white", "B 1 black"],
    );
}

#[test]
fn each_edge_indexing_is_detected() {
    for edges in [
        "*e[1,2] e[1,3] *e[2,3]",
        "*e[1,1,2,1] e[1,1,2,2] *e[2,1,2,2]",
        "*e[0,0,0] *e[1,0,0] e[2,0,0]",
    ] {
        assert_drawn(edges, &["  o", " ╱ ·", "o───o"]);
    }
}

#[test]
fn ambiguous_layout_is_an_error_that_options_resolve() {
    let variables = "*a[1,1] a[2,1] a[2,2] b[1,1] *b[1,2] spare[1]";
    let draw_with = |names: &[&str], layout| {
        let requested_variables = names.iter().map(|&name| name.into()).collect();
        draw_variables(variables, &DrawOptions { variables: requested_variables, layout })
            .map(|picture| picture.to_text(false))
    };
    assert_eq!(draw_with(&[], None), Err(DrawError::Ambiguous(vec!["a".into(), "b".into()])));
    assert_eq!(draw_with(&["a"], Some(Layout::Square)).unwrap(), "●\n· ·\n");
    assert_eq!(draw_with(&["c"], None), Err(DrawError::LayoutMismatch("c".into(), None)));
    assert_eq!(
        draw_with(&[], Some(Layout::Values)),
        Err(DrawError::NoMatchingVariable(Some(Layout::Values)))
    );
    let oversized_board = Vec::from_iter((0..501).map(|row| format!("x[{row},1]"))).join(" ");
    assert_eq!(
        draw_variables(&oversized_board, &DrawOptions::default()).unwrap_err(),
        DrawError::TooLarge
    );
}

#[test]
fn markup_and_control_characters_in_names_are_escaped() {
    let mut picture = draw_variables("*x['<b>&\"''',\u{1b}c]", &DrawOptions::default()).unwrap();
    picture.title = "</text><script>".into();
    let (svg, text) = (picture.to_svg(), picture.to_text(false));
    assert!(
        svg.contains(">&lt;b&gt;&amp;\"'</text>") && svg.contains(">&lt;/text&gt;&lt;script&gt;<")
    );
    assert!(text.contains("<b>&\"'") && !text.contains('\u{1b}') && !svg.contains('\u{1b}'));
    assert!(picture.to_png().starts_with(b"\x89PNG"));
}

#[test]
fn picture_ignores_solutions_beyond_the_panel_limit() {
    let mut picture = draw_variables("*x[1] x[2]", &DrawOptions::default()).unwrap();
    (0..500).for_each(|_| picture.add_solution(&[0.0, 1.0], "again"));
    assert_eq!((picture.solution_count(), picture.to_svg().matches("again").count()), (200, 199));
}
