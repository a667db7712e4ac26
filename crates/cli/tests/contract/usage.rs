//! Bad usage and help.

use crate::TestDirectory;

#[test]
fn bad_usage_exits_with_2_and_names_the_cause() {
    let directory = TestDirectory::new();
    for (arguments, expected_message) in [
        ("", "Usage"),
        ("solve", "MODEL"),
        ("check cover.lp", "SOLUTION"),
        ("solve cover.lp --colour", "--colour"),
        ("solve cover.lp --format xml", "mathprog"),
        ("solve hearts.mod -D n", "`=`"),
        ("solve cover.lp --threads 1.5", "an integer"),
        ("solve cover.lp --time-limit -1", "0 or more"),
        ("solve cover.lp --gap NaN", "MIPGap"),
        ("solve cover.lp --set Symmetry=3", "from -1 to 2"),
        ("solve cover.lp --set Colour=1", "Threads, TimeLimit"),
    ] {
        assert_eq!(directory.run(arguments, 2).assert_logged(expected_message).stdout, "");
    }
}

#[test]
fn a_dedicated_option_overrides_set() {
    let output = TestDirectory::new().run("solve cover.lp --threads 1 --set threads=2", 0);
    output.assert_logged("Set Threads to 1");
}

#[test]
fn help_lists_every_parameter() {
    let help = TestDirectory::new().run("solve --help", 0).stdout;
    for parameter in orbitope::PARAMETERS {
        assert!(help.contains(parameter.name) && help.contains(parameter.help));
    }
}
