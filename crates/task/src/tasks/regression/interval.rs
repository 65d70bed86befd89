//! The central part of a mixture of distributions. It is exact: guesses only steer the search for its ends.
//!
//! A try at one bound costs a binary search in each distribution, which is most of the cost of fusing a row. So tries
//! are aimed, and the last atoms are passed one at a time.

use super::component::Component;

/// Keeps a tail that equals its allowance on paper from exceeding it by rounding.
const SLACK: f64 = 1e-9;
/// Later tries halve the range, which ends the search however odd the components are.
const AIMED_TRIES: usize = 8;
/// Passing this many atoms costs about as much as a try.
const NEAR_ATOMS: usize = 16;
/// At the usual levels, the mass of a tail falls by the factor e over about this many scales.
const USUAL_DECAY: f64 = 0.6;

pub(super) fn central_interval(components: &[Component<'_>], level: f64) -> (f64, f64) {
    let infinite_mass: f64 = components.iter().map(|component| component.infinite_mass).sum();
    let allowance = (1.0 - level + SLACK) / 2.0 - infinite_mass;
    if allowance < 0.0 {
        return (f64::NEG_INFINITY, f64::INFINITY);
    }
    let (lower, upper) = (-upper_bound(components, -1.0, allowance), upper_bound(components, 1.0, allowance));
    (lower.min(upper), upper.max(lower))
}

/// The lowest atom with at most `allowance` of finite mass above it. `side` is 1, or −1 for the mirror image.
fn upper_bound(components: &[Component<'_>], side: f64, allowance: f64) -> f64 {
    let mass = |component: &Component<'_>| component.atom_mass * component.atoms() as f64;
    let total: f64 = components.iter().map(mass).sum();
    let tail = allowance / total;
    // A mixture's quantile lies between those of its parts, which settles a lone component at once.
    let own = |component: &Component<'_>| {
        component.atom(side, (component.atoms() - 1).saturating_sub((tail * component.atoms() as f64) as usize))
    };
    let (mut low, mut high) = components
        .iter()
        .map(own)
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), own| (low.min(own), high.max(own)));
    if low >= high {
        return high;
    }

    let average = |of: &dyn Fn(&Component<'_>) -> f64| {
        components.iter().map(|component| mass(component) * of(component)).sum::<f64>() / total
    };
    let mut aim =
        Aim::new(average(&own), USUAL_DECAY * average(&|component| component.scales[0].midpoint(component.scales[1])));
    let near_mass = NEAR_ATOMS as f64 * total / components.iter().map(Component::atoms).sum::<usize>() as f64;
    let mut cut = Cut { components, side, places: Vec::with_capacity(components.len()), mass_above: 0.0 };
    while low < high {
        let bound = aim.within(low, high);
        cut.move_to(bound);
        aim.correct(bound, cut.mass_above / allowance);
        // The first step also snaps an end of the range to an atom.
        let steps = if (cut.mass_above - allowance).abs() < near_mass { 4 * NEAR_ATOMS } else { 1 };
        let is_too_low = cut.mass_above > allowance;
        for _ in 0..steps {
            let Some(atom) = cut.pass_atom(is_too_low) else { return if is_too_low { high } else { low } };
            let atom = atom.clamp(low, high);
            (low, high) = if is_too_low { (atom, high) } else { (low, atom) };
            if low == high || is_too_low != (cut.mass_above > allowance) {
                return atom;
            }
        }
    }
    high
}

/// The secant method, on the log of the mass above a bound.
struct Aim {
    guess: f64,
    /// How far the bound must rise for that log to fall by 1.
    decay: f64,
    /// The last bound, and the log of its mass over the allowance.
    last: Option<(f64, f64)>,
    tries: usize,
}

impl Aim {
    fn new(guess: f64, decay: f64) -> Self {
        Self { guess, decay, last: None, tries: 0 }
    }

    /// At least `low`, and below `high`.
    fn within(&self, low: f64, high: f64) -> f64 {
        let aimed = Some(self.guess).filter(|guess| self.tries < AIMED_TRIES && (low..high).contains(guess));
        aimed.or_else(|| Some(low.midpoint(high)).filter(|&middle| middle < high)).unwrap_or(low)
    }

    /// `excess` is the mass above `bound`, over the allowance.
    fn correct(&mut self, bound: f64, excess: f64) {
        let log_excess = excess.ln();
        let seen = self.last.map(|(last_bound, last_log)| (bound - last_bound) / (last_log - log_excess));
        self.decay = seen.filter(|decay| *decay > 0.0 && decay.is_finite()).unwrap_or(self.decay);
        self.guess = bound + self.decay * log_excess;
        self.last = Some((bound, log_excess));
        self.tries += 1;
    }
}

/// Parts the atoms of all components into lower and higher ones.
struct Cut<'a> {
    components: &'a [Component<'a>],
    side: f64,
    /// `[components]`: how many atoms lie below, and the two next to the cut.
    places: Vec<(usize, [f64; 2])>,
    mass_above: f64,
}

impl Cut<'_> {
    fn move_to(&mut self, bound: f64) {
        self.places.clear();
        self.mass_above = 0.0;
        for component in self.components {
            let below = component.atoms_up_to(self.side, bound);
            self.places.push((below, component.atoms_around(self.side, below)));
            self.mass_above += component.atom_mass * (component.atoms() - below) as f64;
        }
    }

    /// Moves past the next atom above or below, if there is one, and returns it.
    fn pass_atom(&mut self, is_upward: bool) -> Option<f64> {
        let direction = if is_upward { 1.0 } else { -1.0 };
        let (mut nearest, mut least) = (0, f64::INFINITY);
        for (position, (_, around)) in self.places.iter().enumerate() {
            let height = direction * around[usize::from(is_upward)];
            // Which component is next is a toss-up, on which a branch would often be mispredicted.
            nearest = std::hint::select_unpredictable(height < least, position, nearest);
            least = if height < least { height } else { least };
        }
        if least == f64::INFINITY {
            return None;
        }
        let (component, (below, around)) = (&self.components[nearest], &mut self.places[nearest]);
        *below = if is_upward { *below + 1 } else { *below - 1 };
        *around = component.atoms_around(self.side, *below);
        self.mass_above -= direction * component.atom_mass;
        Some(direction * least)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sorts all atoms, and gives up the highest while the allowance lasts.
    fn by_sorting(components: &[Component<'_>], side: f64, mut allowance: f64) -> f64 {
        let each = components.iter().flat_map(|component| {
            (0..component.atoms()).map(|index| (component.atom(side, index), component.atom_mass))
        });
        let mut atoms: Vec<(f64, f64)> = each.collect();
        atoms.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_past_allowance = |(_, mass): &(f64, f64)| {
            allowance -= mass;
            allowance < 0.0
        };
        atoms.into_iter().find(is_past_allowance).unwrap().0
    }

    #[test]
    fn the_search_finds_the_atom_that_sorting_does() {
        let mut state = 1_u64;
        let mut draw = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 11) as f64 / (1_u64 << 53) as f64
        };
        for case in 0..600 {
            // Whole numbers make ties, and scales of 0. A far mean makes outcomes round.
            let round = |value: f64| if case % 3 == 0 { value.round() } else { value };
            let (origin, sd) = (if case % 7 == 0 { 1e15 } else { 0.0 }, [0.1, 3.0, 1e6, 30.0][case % 4]);
            let mut all_scores = vec![Vec::new(); 2 + case % 13];
            for scores in &mut all_scores {
                scores.extend((0..2 + (200.0 * draw().powi(2)) as usize).map(|_| round((draw() / draw()).ln())));
                scores.sort_by(f64::total_cmp);
            }
            let mut components = Vec::new();
            for scores in &all_scores {
                let (mean, scales) = (origin + round(sd * draw()), [draw(), draw()].map(|size| round(3.0 * size)));
                let share = (-20.0 * draw().powi(3)).exp();
                let atom_mass = share / scores.len() as f64;
                components.push(Component {
                    mean,
                    scales,
                    own_share: 0.0,
                    share,
                    scores,
                    atom_mass,
                    infinite_mass: 0.0,
                });
            }
            let allowance = 0.5 * draw().powi(3) * components.iter().map(|component| component.share).sum::<f64>();
            for side in [-1.0, 1.0] {
                assert_eq!(
                    upper_bound(&components, side, allowance),
                    by_sorting(&components, side, allowance),
                    "case {case}"
                );
            }
        }
    }
}
