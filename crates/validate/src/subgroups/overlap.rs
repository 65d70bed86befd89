//! Whether the subgroups of two columns, each large enough, give a few rows away together.
//!
//! If a ward is one doctor's patients and one more, the two subgroups' totals differ by that one's. In general, take
//! the subgroups for the nodes of a graph, and each row for an edge between its two. A sum of some subgroups of one
//! column less some of the other leaves the rows of a cut, so no cut may have a few rows or persons.

use super::strata::Stratum;
use crate::cases::Cases;

pub(super) fn gives_rows_away(first: &[Stratum], second: &[Stratum], cases: &Cases) -> bool {
    has_small_cut(first, second, cases.fewest_rows, <[usize]>::len)
        || has_small_cut(first, second, cases.persons.fewest, |rows| cases.persons.count(rows.iter().copied()))
}

/// `size` is that of the rows that two subgroups share.
fn has_small_cut(first: &[Stratum], second: &[Stratum], fewest: usize, size: impl Fn(&[usize]) -> usize) -> bool {
    let rows = first.iter().map(|stratum| stratum.rows.len()).sum();
    let mut node_of_row = vec![0; rows];
    for (node, stratum) in first.iter().enumerate() {
        stratum.rows.iter().for_each(|&row| node_of_row[row] = node);
    }
    let nodes = first.len() + second.len();
    let mut shared = vec![vec![0; nodes]; nodes];
    for (node, stratum) in (first.len()..).zip(second) {
        let mut rows = stratum.rows.clone();
        rows.sort_by_key(|&row| node_of_row[row]);
        for rows in rows.chunk_by(|&a, &b| node_of_row[a] == node_of_row[b]) {
            let other = node_of_row[rows[0]];
            shared[node][other] = size(rows);
            shared[other][node] = shared[node][other];
        }
    }
    connected_parts(&shared).into_iter().any(|part| least_cut(&mut shared, part) < fewest)
}

/// A cut between these has no row, and gives none away.
fn connected_parts(shared: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut left: Vec<usize> = (0..shared.len()).collect();
    let mut parts = Vec::new();
    while let Some(start) = left.pop() {
        let mut part = vec![start];
        while let Some(next) = left.iter().position(|&node| part.iter().any(|&member| shared[node][member] > 0)) {
            part.push(left.swap_remove(next));
        }
        parts.push(part);
    }
    parts
}

/// By Stoer and Wagner (1997), which merges the `nodes` in `shared`.
fn least_cut(shared: &mut [Vec<usize>], mut nodes: Vec<usize>) -> usize {
    let mut least = usize::MAX;
    while nodes.len() > 1 {
        // Orders the nodes so that each is the one most tightly tied to those before it.
        let mut ties = vec![0; shared.len()];
        for placed in 1..nodes.len() {
            let newest = nodes[placed - 1];
            nodes[placed..].iter().for_each(|&node| ties[node] += shared[newest][node]);
            nodes[placed..].sort_by_key(|&node| std::cmp::Reverse(ties[node]));
        }
        let last = nodes.remove(nodes.len() - 1);
        let kept = nodes[nodes.len() - 1];
        least = least.min(ties[last]);
        for &node in &nodes {
            shared[kept][node] += shared[last][node];
            shared[node][kept] = shared[kept][node];
        }
    }
    least
}

#[cfg(test)]
mod tests {
    use confero_net::Key;
    use rand::RngExt;

    use super::*;

    const PARTS: usize = 3;

    fn strata(parts: &[usize]) -> Vec<Stratum> {
        let rows_of = |part| (0..parts.len()).filter(|&row| parts[row] == part).collect();
        (0..PARTS).map(|part| Stratum { label: String::new(), rows: rows_of(part) }).collect()
    }

    #[test]
    fn it_finds_what_trying_every_difference_finds() {
        let mut random = Key::new(0).rng();
        let mut outcomes = [0; 2];
        for _ in 0..300 {
            let first: Vec<usize> = (0..60).map(|row| row % PARTS).collect();
            let moved = random.random_range(0.0..0.5);
            let moved = |&part: &usize| if random.random_bool(moved) { random.random_range(0..PARTS) } else { part };
            let second: Vec<usize> = first.iter().map(moved).collect();
            let left = |choice: usize| {
                first.iter().zip(&second).filter(|(a, b)| (choice >> *a) & 1 != (choice >> (PARTS + *b)) & 1).count()
            };
            let expected = (0..1 << (2 * PARTS)).any(|choice| (1..5).contains(&left(choice)));
            assert_eq!(has_small_cut(&strata(&first), &strata(&second), 5, <[usize]>::len), expected, "{second:?}");
            outcomes[usize::from(expected)] += 1;
        }
        assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
    }
}
