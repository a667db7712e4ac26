//! The example models give the published answers and sizes.

use crate::TestDirectory;

#[track_caller]
fn assert_optima(model: &str, optima: &[(u32, u32)]) {
    let directory = TestDirectory::new();
    for &(n, optimum) in optima {
        let result = directory.solve(&format!("{model} -D n={n}"));
        assert_eq!(result["status"], "optimal", "n = {n}");
        assert_eq!([&result["objective"], &result["bound"]], [optimum; 2], "n = {n}");
    }
}

#[test]
fn love_hearts_has_its_known_optima() {
    assert_optima("hearts.mod", &[(1, 1), (2, 2), (5, 8), (8, 14), (9, 17), (10, 20)]);
}

#[test]
fn quad_spoiling_has_its_known_optima() {
    assert_optima("quads.mod", &[(1, 0), (4, 9), (5, 14), (6, 20)]);
}

#[test]
fn the_models_have_the_published_sizes() {
    let directory = TestDirectory::new();
    for (model, variables, constraints) in [
        ("hearts.mod -D n=9", 45, "330"),
        ("hearts.mod", 66, "715"),
        ("hearts.mod -D n=15", 120, "2,380"),
        ("quads.mod -D n=4", 30, "102"),
        ("quads.mod", 63, "492"),
        ("quads.mod -D n=9", 135, "2,370"),
    ] {
        let size =
            format!(" {variables} variables ({variables} integer), {constraints} constraints");
        directory.run(&format!("convert {model} out.lp"), 0).assert_logged(&size);
    }
}

#[test]
fn no_parameter_changes_the_optimum() {
    for options in [
        "--threads 1",
        "--threads 3",
        "--set Symmetry=0",
        "--set symmetry=1",
        "--set SYM_METRY=2 --set Seed=7",
    ] {
        assert_optima(&format!("hearts.mod {options}"), &[(8, 14)]);
    }
}

#[test]
fn a_solve_is_deterministic() {
    let directory = TestDirectory::new();
    let [first, second] = [(); 2].map(|()| directory.solve("hearts.mod -D n=9 --threads 2"));
    assert_eq!(first["values"], second["values"]);
}
