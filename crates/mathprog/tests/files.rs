//! The files that a model writes.

mod common;

use std::fs;

use common::{assert_rejected, capture_output, run_model};
use tempfile::{TempDir, tempdir};

fn join_path(directory: &TempDir, name: &str) -> String {
    directory.path().join(name).display().to_string()
}

#[test]
fn csv_output_escapes_formulas_and_round_trips() {
    let directory = tempdir().unwrap();
    let file = join_path(&directory, "out.csv");
    let model = format!(
        "set S := {{'=1+1', '''@a', -3, '7', 'a\"b'}}; table o{{s in S}} OUT 'CSV' '{file}': s;
         set T; table i IN 'CSV' '{file}': T <- [s]; display card(S symdiff T);"
    );
    assert_eq!(capture_output(&model), "0");
    assert_eq!(
        fs::read_to_string(file).unwrap(),
        "s\n\"'=1+1\"\n\"''@a\"\n-3\n\"7\"\n\"a\"\"b\"\n"
    );
}

#[test]
fn files_change_only_when_the_run_is_complete() {
    let directory = tempdir().unwrap();
    let (replaced, extended) =
        (join_path(&directory, "replaced"), join_path(&directory, "extended"));
    let contents = || [&replaced, &extended].map(|file| fs::read_to_string(file).unwrap());
    for file in [&replaced, &extended] {
        fs::write(file, "old ").unwrap();
    }
    let model = format!(
        "printf 'lost' > '{replaced}'; printf{{i in 1..2}} '%d', i > '{replaced}';
         for{{i in 3..4}} printf '%d', i >> '{replaced}'; printf 'new' >> '{extended}';"
    );
    assert_rejected(&format!("{model} check 0;"), "check fails");
    let epilogue =
        run_model(&format!("{model} solve; printf 'unsolved' > '{replaced}';")).0.epilogue;
    assert_eq!(contents(), ["old ", "old "]);
    epilogue.finish(None, &mut Vec::new()).unwrap();
    assert_eq!(contents(), ["1234", "old new"]);
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 2);
}

#[test]
fn an_unwritable_file_is_reported_before_the_solve() {
    let directory = tempdir().unwrap();
    let missing = join_path(&directory, "missing");
    for statement in
        ["printf 'x' > results & '/a.txt';", "table t{1..2} OUT 'CSV' results & '/a.csv': 1 ~ A;"]
    {
        for definition in [":=", "default"] {
            let model =
                format!("param results symbolic {definition} '{missing}'; solve; {statement}");
            assert_rejected(&model, "cannot write");
        }
    }
}

#[test]
fn no_statement_replaces_a_table_that_the_model_reads() {
    let directory = tempdir().unwrap();
    let (table, alias) = (join_path(&directory, "in.csv"), join_path(&directory, "./in.csv"));
    fs::write(&table, "k\n1\n").unwrap();
    let read = format!("set S; table i IN 'CSV' '{table}': S <- [k];");
    for write in
        [format!("printf 'x' > '{alias}';"), format!("table o{{1..2}} OUT 'CSV' '{alias}': 1 ~ k;")]
    {
        for model in [
            format!("{read} {write}"),
            format!("{read} solve; {write}"),
            format!("solve; {read} {write}"),
        ] {
            assert_rejected(&model, "will not be overwritten");
        }
    }
    let append = format!("printf '2\\n' >> '{table}';");
    assert_rejected(&format!("{read} {append} printf '' > '{table}';"), "will not be overwritten");
    run_model(&format!("{read} {append}")).0.epilogue.finish(None, &mut Vec::new()).unwrap();
    assert_eq!(fs::read_to_string(table).unwrap(), "k\n1\n2\n");
}

#[test]
fn a_table_and_another_statement_do_not_replace_each_other() {
    let directory = tempdir().unwrap();
    let file = join_path(&directory, "out.csv");
    let table = format!("table o{{1..2}} OUT 'CSV' '{file}': 1 ~ k;");
    let report = format!("printf 'x' > '{file}';");
    for (first, second) in [(&table, &table), (&table, &report), (&report, &table)] {
        assert_rejected(&format!("{first} {second}"), "two outputs");
    }
    let model = format!("printf '' > '{file}'; {table} printf '2' >> '{file}';");
    run_model(&model).0.epilogue.finish(None, &mut Vec::new()).unwrap();
    assert_eq!(fs::read_to_string(file).unwrap(), "k\n1\n1\n2");
}
