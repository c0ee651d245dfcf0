//! What a run sounds like, measured on the samples.

#![expect(clippy::print_stdout, reason = "the manual quotes these measurements")]

mod ear;
mod scenes;
#[cfg(all(feature = "speakers", target_os = "linux"))]
mod speakers;
mod synth;

use std::collections::BTreeSet;

use glam::Vec3;
use tracescape::analysis::Metric;
use tracescape::run::Band;
use tracescape::scene::Clock;
use tracescape::sound::{Listening, Pace, Settings, Snap, Statistic, Voicing, write_wav};
use tracescape::views::palette::Colour;
use tracescape::views::{Ageing, Controls, Inputs, Subject};

use self::ear::{Recording, hertz};
use crate::support;

const PLAY_SECONDS: f64 = 20.0;

/// A run, and how it is listened to.
struct Hearing<'a> {
    subject: Subject,
    settings: Settings,
    selection: BTreeSet<u32>,
    listening: Listening<'a>,
}

impl Hearing<'_> {
    fn playing(subject: Subject) -> Self {
        let pace = Pace::Playing { nanos_per_second: subject.run.whole().length() as f64 / PLAY_SECONDS };
        let (settings, listening) = (Settings { on: true, ..Settings::default() }, Listening::default());
        Self { subject, settings, selection: BTreeSet::new(), listening: Listening { pace, ..listening } }
    }

    /// The ranks `slow` work 1.6 times as long in the middle third of 30 iterations.
    fn simulated(grid: &str, slow: &str) -> Self {
        Self::playing(support::planted(grid, slow).1)
    }

    /// What is heard after `seconds` of default play.
    fn at(&self, seconds: f64) -> Voicing {
        let (run, mut clock) = (&self.subject.run, Clock::default());
        clock.seek(run.whole().at(seconds / PLAY_SECONDS), run);
        let inputs = Inputs {
            sight: None,
            subject: &self.subject,
            moment: clock.moment(run),
            selection: &self.selection,
            finding: None,
            ageing: Ageing::default(),
            peers: None,
        };
        Voicing::of(&self.settings, &inputs, &self.listening).unwrap()
    }

    /// The sound of one moment, held.
    fn hold(&self, seconds: f64) -> Recording {
        let voicing = self.at(seconds);
        Recording::of_wav(1.2, |_| voicing.clone()).during(0.2..1.1)
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn every_sample_has_a_sound() {
    for path in support::every_sample() {
        let mix = Hearing::playing(support::open(&path).1).at(12.0).mix;
        let is_in_range = [mix.pitch, mix.roughness].iter().all(|share| (0.0..=1.0).contains(share));
        assert!(mix.gain > 0.0 && is_in_range && mix.clicks_per_second.is_finite(), "{path}: {mix:?}");
    }
}

#[test]
fn pitch_rises_and_falls_with_the_metric() {
    let mut hearing = Hearing::simulated("4x4x4", "rank:21");
    for (band, sign) in [(Band::Compute, -1.0), (Band::Wait, 1.0)] {
        hearing.settings.metric = Some(Metric::Band(band));
        let recording = Recording::of_wav(5.0, |seconds| hearing.at(seconds * 4.0));
        let [before, during, after] = [1.0, 2.6, 4.5].map(|from| recording.during(from..from + 0.4).note());
        assert!((during - before) * sign > 12.0 && (after - before).abs() < 1.5, "{before}, {during}, {after}");
    }
    // The slow rank never waits.
    hearing.settings.statistic = Statistic::Lowest;
    assert!(hearing.hold(11.0).note() < 2.0);
}

#[test]
fn a_balanced_run_is_calm_and_one_slow_rank_is_rough() {
    let balanced = Hearing::simulated("8x8x8", "");
    let mixes: Vec<_> = (4..40).map(|halves| balanced.at(f64::from(halves) / 2.0).mix).collect();
    let is_calm =
        |mix: &tracescape::sound::Mix| mix.roughness < 0.01 && (mix.pitch - mixes[0].pitch).abs() < 1.0 / 24.0;
    assert!(mixes.iter().all(is_calm), "{mixes:?}");
    let [calm, rough] = [balanced, Hearing::simulated("8x8x8", "rank:77")].map(|hearing| hearing.hold(11.0).flutter());
    assert!(rough > 0.2 && rough > 4.0 * calm, "{rough} against {calm}");
}

#[test]
fn a_source_on_the_left_is_louder_on_the_left() {
    let mut hearing = Hearing::simulated("4x4", "");
    let mut decibels_to_the_left = |source| {
        hearing.listening.source = source;
        let [left, right] = hearing.hold(4.0).levels();
        20.0 * (left / right).log10()
    };
    let sources = [Some(Vec3::NEG_X), Some(Vec3::new(-0.5, 0.0, -1.0)), None, Some(Vec3::X * 3.0)];
    let [left, half_left, centred, right] = sources.map(&mut decibels_to_the_left);
    println!("{left:.1} dB, {half_left:.1} dB, {centred:.1} dB, {right:.1} dB");
    assert!(left > 9.0 && (2.0..7.0).contains(&half_left) && centred.abs() < 2.0 && right < -9.0);
}

#[test]
fn the_slow_layer_of_a_sweep_is_higher_and_rough() {
    let layers = [0, 1, 2, 3].map(|z| (z..64).step_by(4).collect::<Vec<_>>());
    let mut hearing = Hearing::simulated("4x4x4", "plane:z=2");
    let heard = layers.each_ref().map(|layer| {
        hearing.listening.among = Some(layer);
        (hearing.hold(11.0).note(), hearing.at(11.0).mix.roughness)
    });
    let differs = |layer: usize| heard[2].0 > heard[layer].0 + 12.0 && heard[2].1 > 0.8 && heard[layer].1 < 0.1;
    assert!([0, 1, 3].into_iter().all(differs), "{heard:?}");
}

#[test]
fn selected_processors_sound_at_their_own_values() {
    let mut hearing = Hearing::simulated("4x4x4", "rank:21");
    let plain = hearing.hold(11.0);
    hearing.selection = [21, 22, 30, 40, 50, 9999].into();
    let voicing = hearing.at(11.0);
    let [slow, usual, ..] = voicing.mix.solos.map(Option::unwrap);
    assert!(slow > 0.9 && (usual - voicing.mix.pitch).abs() < 0.1);
    let own = [hertz(f64::from(slow) * 24.0 + 12.0)];
    assert!(hearing.hold(11.0).spectrum(&own, 0.2)[0] > 4.0 * plain.spectrum(&own, 0.2)[0]);
    let parts: Vec<_> = voicing.legend().into_iter().map(|(part, _)| part).collect();
    assert_eq!(parts, ["pitch", "roughness", "clicks", "bell", "reed", "flute", "harp"]);
}

#[test]
fn clicks_follow_the_speed() {
    let mut hearing = Hearing::simulated("4x4x4", "");
    let whole = hearing.subject.run.whole().length() as f64;
    let [still, slow, fast] = [0.0, 0.05, 2.0].map(|runs_per_second| {
        hearing.listening.pace = Pace::Playing { nanos_per_second: whole * runs_per_second };
        (100..200).map(|tenths| hearing.at(f64::from(tenths) / 10.0).mix.clicks_per_second).sum::<f32>() / 100.0
    });
    assert!(still == 0.0 && slow > 3.0 && fast > 2.0 * slow && fast < 60.0, "{still}, {slow}, {fast}");
    hearing.settings.clicks = false;
    assert!(hearing.at(10.0).mix.clicks_per_second == 0.0);
}

#[test]
fn a_pause_is_silent_and_a_step_is_heard() {
    let mut hearing = Hearing::simulated("4x4", "");
    let playing = hearing.at(4.0);
    hearing.listening.pace = Pace::Paused;
    let recording = Recording::of_wav(5.0, |seconds| match seconds {
        ..0.5 => playing.clone(),
        ..2.0 => hearing.at(4.1),
        _ => hearing.at(4.2),
    });
    let peaks = [0.2..0.5, 1.4..2.0, 2.1..2.4, 3.5..5.0].map(|seconds| recording.during(seconds).peak());
    assert!(peaks[0] > 0.05 && peaks[1] == 0.0 && peaks[2] > 0.05 && peaks[3] == 0.0, "{peaks:?}");
}

#[test]
fn nothing_is_heard_when_off_or_of_nobody() {
    let changes: [fn(&mut Hearing<'_>); 4] = [
        |hearing| hearing.settings = Settings::default(),
        |hearing| hearing.settings.volume = 0.0,
        |hearing| hearing.listening.presence = 0.0,
        |hearing| hearing.listening.among = Some(&[9999]),
    ];
    for change in changes {
        let mut hearing = Hearing::simulated("4x4", "");
        change(&mut hearing);
        assert!(hearing.hold(4.0).peak() == 0.0);
    }
}

#[test]
fn the_legend_gives_present_values() {
    let mut hearing = Hearing::simulated("4x4", "");
    hearing.settings = Settings { on: true, metric: Some(Metric::Rank), clicks: false, ..Settings::default() };
    hearing.listening.among = Some(&[1, 2, 12]);
    hearing.selection = [3, 12].into();
    let legend: Vec<_> = hearing.at(4.0).legend().into_iter().map(|(part, words)| format!("{part}: {words}")).collect();
    let bell = format!("bell: {}, 12", hearing.subject.run.processor_name(12));
    assert_eq!(legend, ["pitch: mean rank of 3 processors, 5", "roughness: spread, up to 6 from the median", &bell]);
}

#[test]
fn every_setting_is_offered() {
    struct Last;
    impl Controls for Last {
        fn slide(&mut self, _: &str, _: f64, range: std::ops::RangeInclusive<f64>, _: f64) -> Option<f64> {
            Some(*range.end())
        }
        fn type_in(&mut self, _: &str, _: &str, _: &str, _: &mut dyn FnMut(&str) -> Result<(), String>) {}
        fn press(&mut self, _: &str) -> bool {
            false
        }
        fn note(&mut self, _: &str) {}
        fn choose_axis(&mut self, _: &str, _: &[String], _: usize, is_log: bool) -> (Option<usize>, bool) {
            (None, is_log)
        }

        fn choose(&mut self, _: &str, options: &[String], _: usize) -> Option<usize> {
            Some(options.len() - 1)
        }

        fn switch(&mut self, _: &str, _: Colour, _: bool) -> bool {
            true
        }
    }
    let Hearing { subject, mut settings, .. } = Hearing::simulated("4x4", "");
    let (metric, statistic, snap) = (subject.metrics.last().cloned(), Statistic::Lowest, Snap::Chromatic);
    let expected = Settings { metric, statistic, snap, clicks: false, ..settings.clone() };
    settings.offer(&subject, &mut Last);
    assert_eq!(settings, expected);
}

#[test]
fn a_wav_that_cannot_be_held_is_refused() {
    for seconds in [1e5, -1.0, f64::NAN] {
        let error = write_wav(std::io::Cursor::new(Vec::new()), seconds, |_| Ok(Voicing::default())).unwrap_err();
        assert!(error.to_string().contains("up to 6 hours"));
    }
}
