//! How either file says something never shows in the result.

use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::kit::*;

#[derive(Clone, Debug)]
struct Disguise {
    /// Every node's name, in which `N` stands for its index.
    names: Option<&'static str>,
    order: Option<u64>,
    axes: Option<u64>,
    /// The file's orientation and unit.
    space: Option<(DQuat, f64)>,
    wrappers: Vec<(DQuat, f64)>,
}

impl Disguise {
    fn on(&self, mut model: Model) -> Model {
        if let Some(seed) = self.axes {
            model = model.with_random_axes(seed);
        }
        model = self.wrappers.iter().fold(model, |model, &(turn, unit)| model.wrapped(turn, unit));
        if let Some((turn, unit)) = self.space {
            model = model.in_space(turn, unit);
        }
        if let Some(seed) = self.order {
            model = model.shuffled(seed);
        }
        match self.names {
            Some(name) => model.renamed(|_, index| name.replace('N', &index.to_string())),
            None => model,
        }
    }
}

fn disguise() -> impl Strategy<Value = Disguise> {
    let (seed, unit) = (|| option::of(0..1000_u64), || select(&[1.0, 0.01, 0.0254, 0.001, 10.0][..]));
    let any_turn = prop::array::uniform3(-3.0..3.0).prop_map(|turn| DQuat::from_scaled_axis(turn.into()));
    let names = option::of(select(&["bone_N", "骨N", "Joint", ""][..]));
    let (space, wrappers) =
        ((select(axis_orientations()), unit()), prop::collection::vec((any_turn, unit()), 0..3));
    (names, seed(), seed(), option::of(space), wrappers)
        .prop_map(|(names, order, axes, space, wrappers)| Disguise { names, order, axes, space, wrappers })
}

/// Unlike the source in size, proportions, spine and bind pose.
fn other_body() -> Model {
    let toy = Toy::new().scaled(0.8).stretched("LeftHand", 1.2).stretched("LeftLowerLeg", 0.85);
    toy.with_joint_before("Chest", "Spine1", 0.5).bound_in(Pose::new().arms_down(40.0)).build()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn disguising_either_input_leaves_the_result_the_same(source in disguise(), target in disguise()) {
        let disguised = retarget(&source.on(performer()), &target.on(other_body()));
        assert_same(&disguised, &retarget(&performer(), &other_body()));
    }

    #[test]
    fn disguising_a_source_with_no_skin_leaves_the_result_the_same(disguise in disguise()) {
        let source = Toy::new().meshless().playing(probe()).build();
        assert_same(&retarget(&disguise.on(source.clone()), &other_body()), &retarget(&source, &other_body()));
    }

    /// Otherwise the two above would test the disguises, and not rcsf.
    #[test]
    fn a_disguise_shows_the_same_scene(disguise in disguise()) {
        assert_same(&disguise.on(performer()).playback(), &performer().playback());
    }
}
