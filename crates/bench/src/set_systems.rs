//! The native formats of covering and clique benchmarks, read as 0/1 models.
//! All of them use 1-based indices.

use anyhow::{Context, Result, bail, ensure};
use orbitope::{Bounds, Col, Idx, Problem, Sense, Term, Variable};

/// The reader for a file suffix.
pub fn find_reader(suffix: &str) -> Option<fn(&str) -> Result<Problem>> {
    match suffix {
        "sts" => Some(read_steiner_triples),
        "scp" => Some(read_set_cover),
        "clq" => Some(read_clique),
        "hgr" => Some(read_hitting_set),
        _ => None,
    }
}

/// `points triples`, then the triples: the fewest points that hit every triple.
fn read_steiner_triples(text: &str) -> Result<Problem> {
    let [points, count, triples @ ..] = &parse_numbers(text)?[..] else { bail!("no header") };
    ensure!(triples.len() == 3 * count, "expected {count} triples");
    build_binary_problem(&vec![1; *points], Sense::Minimize, triples.chunks(3))
}

/// OR-Library: `rows columns`, the costs, then each row as a count and that many columns.
fn read_set_cover(text: &str) -> Result<Problem> {
    let [count, columns, rest @ ..] = &parse_numbers(text)?[..] else { bail!("no header") };
    let (costs, mut rest) = rest.split_at_checked(*columns).context("too few costs")?;
    let mut rows = Vec::new();
    while let [length, after @ ..] = rest {
        let row;
        (row, rest) = after.split_at_checked(*length).context("the last row is truncated")?;
        rows.push(row);
    }
    ensure!(rows.len() == *count, "expected {count} rows");
    build_binary_problem(costs, Sense::Minimize, rows)
}

/// PACE: `p hs points sets`, then a set a line: the fewest points that hit every set.
fn read_hitting_set(text: &str) -> Result<Problem> {
    let (points, sets) = parse_dimacs(text, "")?;
    build_binary_problem(&vec![1; points], Sense::Minimize, sets)
}

/// DIMACS: `p edge vertices edges`, then `e u v`: the largest clique, with a row for each non-edge.
fn read_clique(text: &str) -> Result<Problem> {
    let (vertices, edges) = parse_dimacs(text, "e")?;
    let edges: std::collections::HashSet<&[usize]> = edges.iter().map(Vec::as_slice).collect();
    let pairs = (1..=vertices).flat_map(|u| (1..u).map(move |v| [v, u]));
    let non_edges =
        pairs.filter(|&[v, u]| !edges.contains(&[u, v][..]) && !edges.contains(&[v, u][..]));
    build_binary_problem(&vec![1; vertices], Sense::Maximize, non_edges)
}

/// The point count of the `p` line, and the lines after it without their `prefix`.
fn parse_dimacs(text: &str, prefix: &str) -> Result<(usize, Vec<Vec<usize>>)> {
    let mut lines = text.lines().filter(|line| !line.starts_with('c') && !line.trim().is_empty());
    let header: Vec<_> = lines.next().unwrap_or_default().split_whitespace().collect();
    let ["p", _, points, count] = header[..] else { bail!("expected `p KIND POINTS LINES`") };
    let lists = lines.map(|line| parse_numbers(line.trim_start_matches(prefix)));
    let lists = lists.collect::<Result<Vec<_>>>()?;
    ensure!(lists.len() == count.parse::<usize>()?, "expected {count} lines after the header");
    Ok((points.parse()?, lists))
}

fn parse_numbers(text: &str) -> Result<Vec<usize>> {
    let parse = |word: &str| word.parse().with_context(|| format!("`{word}` is not a count"));
    text.split_whitespace().map(parse).collect()
}

/// When minimising, each set needs a chosen point; when maximising, it allows only one.
fn build_binary_problem(
    costs: &[usize],
    sense: Sense,
    sets: impl IntoIterator<Item = impl AsRef<[usize]>>,
) -> Result<Problem> {
    let mut problem = Problem::default();
    problem.sense = sense;
    for &cost in costs {
        problem.add_variable("", Variable::binary(cost as f64));
    }
    let bounds = match sense {
        Sense::Minimize => Bounds::at_least(1.0),
        Sense::Maximize => Bounds::at_most(1.0),
    };
    for set in sets {
        let mut set = set.as_ref().to_vec();
        set.sort_unstable();
        set.dedup();
        ensure!(
            set.iter().all(|point| (1..=costs.len()).contains(point)),
            "{set:?} is out of range"
        );
        let terms = set.iter().map(|point| Term { col: Col::new(point - 1), coefficient: 1.0 });
        problem.add_row("", bounds, terms);
    }
    Ok(problem)
}

#[cfg(test)]
mod tests {
    use orbitope::Parameters;

    use super::*;

    #[test]
    fn each_format_states_its_problem() {
        for (suffix, text, optimum) in [
            ("sts", "6 3\n1 2 3\n4 5 6\n1 2 4\n", 2.0),
            ("scp", " 2 3\n 5 2 2\n 2\n 1 2\n 2\n 1 3\n", 4.0),
            ("hgr", "c a path\np hs 3 2\n1 2 \n2 3 \n", 1.0),
            ("clq", "c a triangle and a tail\np edge 4 4\ne 2 1\ne 1 3\ne 3 2\ne 3 4\n", 3.0),
        ] {
            let read = find_reader(suffix).unwrap();
            let answer = orbitope::solve(&read(text).unwrap(), &Parameters::default()).unwrap();
            assert_eq!(answer.solution.unwrap().objective, optimum, "{suffix}");
            let truncated = text.trim_end().rsplit_once('\n').unwrap().0;
            assert!(read(truncated).is_err(), "{suffix}");
        }
    }
}
