//! Shapley shares of a game, from its values at a list of coalitions that is fixed beforehand.

use confero_net::Key;
use rand::seq::SliceRandom;

/// Up to so many players, every coalition is valued.
const MOST_FOR_EXACT: usize = 10;
/// With more, about so many are, but never fewer than those of this many pairs of orders.
const COALITIONS: usize = 1 << MOST_FOR_EXACT;
const FEWEST_PAIRS: usize = 4;

/// The first coalition is the empty one, and the last has every player.
pub(super) struct Coalitions {
    players: usize,
    /// `[orders][players]`: each player's place in an order of joining. Empty if every coalition is valued.
    places: Vec<Vec<usize>>,
}

impl Coalitions {
    /// Orders come with their reverses, which makes the shares exact where players act alone or in pairs (Mitchell
    /// et al., 2022). They depend on the number of players alone.
    pub fn new(players: usize) -> Self {
        let pairs = if players <= MOST_FOR_EXACT { 0 } else { (COALITIONS / (2 * (players - 1))).max(FEWEST_PAIRS) };
        let (mut rng, mut places) = (Key::new(players as u64).rng(), Vec::new());
        for _ in 0..pairs {
            let mut order: Vec<usize> = (0..players).collect();
            order.shuffle(&mut rng);
            places.push(order.iter().map(|place| players - 1 - place).collect());
            places.push(order);
        }
        Self { players, places }
    }

    pub fn count(&self) -> usize {
        if self.places.is_empty() { 1 << self.players } else { 2 + self.places.len() * (self.players - 1) }
    }

    /// `[coalitions]`: whether each has the player.
    pub fn having(&self, player: usize) -> Vec<bool> {
        if self.places.is_empty() {
            return (0..self.count()).map(|coalition| (coalition >> player) & 1 == 1).collect();
        }
        let mut having = vec![true; self.count()];
        having[0] = false;
        for (sizes, places) in having[1..].chunks_exact_mut(self.players - 1).zip(&self.places) {
            sizes[..places[player]].fill(false);
        }
        having
    }

    /// `[players]`, from the `[coalitions]` values. They add up to the last value less the first.
    pub fn shares(&self, values: &[f64]) -> Vec<f64> {
        let share = if self.places.is_empty() { Self::exact_share } else { Self::sampled_share };
        (0..self.players).map(|player| share(self, player, values)).collect()
    }

    fn exact_share(&self, player: usize, values: &[f64]) -> f64 {
        let factorial = |count: usize| (1..=count).product::<usize>() as f64;
        let weight = |size: usize| factorial(size) * factorial(self.players - 1 - size) / factorial(self.players);
        let weights: Vec<f64> = (0..self.players).map(weight).collect();
        let without = (0..values.len()).filter(|coalition| (coalition >> player) & 1 == 0);
        without.map(|it| weights[it.count_ones() as usize] * (values[it | (1 << player)] - values[it])).sum()
    }

    fn sampled_share(&self, player: usize, values: &[f64]) -> f64 {
        let value = |order: usize, size: usize| match size {
            0 => values[0],
            _ if size == self.players => values[values.len() - 1],
            _ => values[order * (self.players - 1) + size],
        };
        let places = self.places.iter().map(|places| places[player]).enumerate();
        places.map(|(order, place)| value(order, place + 1) - value(order, place)).sum::<f64>()
            / self.places.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(players: usize, game: impl Fn(&[f64]) -> f64) -> Vec<f64> {
        let coalitions = Coalitions::new(players);
        let having: Vec<Vec<bool>> = (0..players).map(|player| coalitions.having(player)).collect();
        let value = |coalition: usize| game(&Vec::from_iter(having.iter().map(|has| f64::from(has[coalition]))));
        coalitions.shares(&Vec::from_iter((0..coalitions.count()).map(value)))
    }

    #[test]
    fn players_that_act_alone_or_in_pairs_get_exact_shares_at_any_number() {
        assert!(shares(0, |_| 1.0).is_empty());
        for players in [4, 10, 11, 40, 300] {
            let found = shares(players, |x| 7.0 + 2.0 * x[0] + 6.0 * x[1] * x[players - 1]);
            let mut expected = vec![0.0; players];
            (expected[0], expected[1], expected[players - 1]) = (2.0, 3.0, 3.0);
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{found:?}");
        }
    }

    /// The game is a small network with a logistic output, as in `fixtures/make.py`.
    #[test]
    fn shares_agree_with_those_of_shap() {
        let fixture: serde_json::Value = serde_json::from_str(include_str!("../../fixtures/shares.json")).unwrap();
        for case in fixture.as_array().unwrap() {
            let units: Vec<Vec<f64>> = serde_json::from_value(case["units"].clone()).unwrap();
            let expected: Vec<f64> = serde_json::from_value(case["shares"].clone()).unwrap();
            let unit = |weights: &[f64], x: &[f64]| weights.iter().zip(x).map(|(a, b)| a * b).sum::<f64>().tanh();
            let game = |x: &[f64]| 1.0 / (1.0 + (1.0 - units.iter().map(|it| unit(it, x)).sum::<f64>()).exp());
            let largest = expected.iter().fold(0.0, |largest, share| share.abs().max(largest));
            let tolerance = if expected.len() <= MOST_FOR_EXACT { 1e-9 } else { 0.1 * largest };
            let found = shares(expected.len(), game);
            assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < tolerance), "{found:?} {expected:?}");
            assert!((found.iter().sum::<f64>() - expected.iter().sum::<f64>()).abs() < 1e-9);
        }
    }
}
