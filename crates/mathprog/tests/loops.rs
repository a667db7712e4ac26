//! Planned loops yield the same tuples as naive nested loops, in the same order.

mod common;

use common::{assert_rejected, capture_output};
use proptest::prelude::*;

type Pairs = Vec<(u8, u8)>;
type Test = fn(&Pairs, u8, u8, u8) -> bool;

/// Conditions on `i`, `j` and `k`, each with its Rust equivalent. On the pairs of `E`, `p` is 1 and
/// `q` is 0.
const CONDITIONS: [(&str, Test); 12] = [
    ("(i,j) in E", |pairs, i, j, _| pairs.contains(&(i, j))),
    ("(k,j) in E", |pairs, _, j, k| pairs.contains(&(k, j))),
    ("(k,k) in E", |pairs, _, _, k| pairs.contains(&(k, k))),
    ("(i+1,k) in E", |pairs, i, _, k| pairs.contains(&(i + 1, k))),
    ("(j,k) not in E", |pairs, _, j, k| !pairs.contains(&(j, k))),
    ("p[j,k]", |pairs, _, j, k| pairs.contains(&(j, k))),
    ("p[k,i] = 0", |pairs, i, _, k| !pairs.contains(&(k, i))),
    ("q[i,k] < 1", |pairs, i, _, k| pairs.contains(&(i, k))),
    ("k = i + 1", |_, i, _, k| k == i + 1),
    ("i > 2", |_, i, _, _| i > 2),
    ("card({(j,m) in E}) > 1", |pairs, _, j, _| {
        pairs.iter().filter(|pair| pair.0 == j).count() > 1
    }),
    ("(exists{(m,n) in E: n = k} m > i)", |pairs, i, _, k| {
        pairs.iter().any(|&(m, n)| n == k && m > i)
    }),
];

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn plans_agree_with_brute_force(
        members in Just((0..7u8).collect::<Vec<_>>()).prop_shuffle(),
        pairs in prop::collection::btree_set((0..7u8, 0..7u8), 0..25).prop_map(Vec::from_iter).prop_shuffle(),
        conditions in prop::collection::vec(prop::sample::select(&CONDITIONS[..]), 1..4),
    ) {
        let format_pairs = |value: &str| pairs.iter().map(|(i, j)| format!("{i} {j} {value} ")).collect::<String>();
        let model = format!(
            "set I; set E dimen 2; param p{{I, I}} default 0; param q{{I, I}};
             printf{{i in I, j in I, k in I: {}}} '%d%d%d,', i, j, k;
             data; set I := {}; set E := {}; param p := {}; param q default 1 := {};",
            conditions.iter().map(|condition| condition.0).collect::<Vec<_>>().join(" and "),
            members.iter().map(|member| format!("{member} ")).collect::<String>(),
            format_pairs(""), format_pairs("1"), format_pairs("0"),
        );
        let mut expected = String::new();
        for &i in &members {
            for &j in &members {
                for &k in &members {
                    if conditions.iter().all(|condition| condition.1(&pairs, i, j, k)) {
                        expected += &format!("{i}{j}{k},");
                    }
                }
            }
        }
        prop_assert_eq!(capture_output(&model), expected);
    }
}

#[test]
fn hoisting_respects_guards_and_hides_no_error() {
    let parameter = "param p{i in 1..5} := i;";
    let guarded = "display card({i in 1..5, j in 1..5: j < i and p[i-1] > 1});";
    assert_eq!(capture_output(&format!("{parameter} {guarded}")), "9");
    assert_rejected(
        &format!("{parameter} {}", guarded.replace("j < i", "j <= i")),
        "`p[0]` is out of its domain",
    );
    let sparse = "set I := 1..5; param p{I} default 0; display card({i in 1..9: p[i] > 0});";
    assert_rejected(sparse, "`p[6]` is out of its domain");
}

/// Naive loops would take 10^10 steps for each of these sums.
#[test]
fn sparse_loops_take_time_linear_in_their_output() {
    let model = "set I := 1..1e5; set E := setof{i in I} (i, 1 + i mod 1e5);
        display sum{i in I, (j,i) in E} 1, sum{i in I, j in I: (i,j) in E} 1,
            sum{i in I, (j,k) in E: k = i} 1, sum{i in I, j in I diff {1}: i = 1} 1,
            sum{i in I} card(I diff {1}) / sum{j in I} 1 > 0;";
    assert_eq!(capture_output(model), "100000|100000|100000|99999|true");
}
