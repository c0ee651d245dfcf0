use super::hypotheses::iterate;
use super::*;

fn of_sixteen(work: impl Fn(usize, i32) -> f64) -> Diagnosis {
    iterate(Script::ranks(16), work).diagnosis()
}

fn first_sentences(diagnosis: &Diagnosis) -> Vec<&str> {
    let mut sentences: Vec<_> = diagnosis.findings.iter().map(|each| each.text.split(". ").next().unwrap()).collect();
    sentences.sort_unstable();
    sentences
}

#[test]
fn faults_at_different_times_are_told_apart() {
    for second in [3, 9] {
        let diagnosis = of_sixteen(|who, at| if who == 3 && at < 3 || who == second && at >= 7 { 1.6 } else { 1.0 });
        let mut expected = [
            "Rank 3 computes 1.6× as long as the rest in `solve`, from the start to 4.8 s".to_owned(),
            format!("Rank {second} computes 1.6× as long as the rest in `solve`, from 8.8 s to 13.6 s"),
        ];
        expected.sort();
        assert_eq!(first_sentences(&diagnosis), expected);
    }
}

#[test]
fn a_fault_behind_a_larger_one_claims_nothing() {
    let diagnosis = of_sixteen(|who, _| {
        if who == 3 {
            2.0
        } else if who == 9 {
            1.4
        } else {
            1.0
        }
    });
    assert_first(&diagnosis, Why::LoadImbalance, &[3], 146.0);
    let expected =
        ["Rank 3 computes 2× as long as the rest in `solve`", "Rank 9 computes 1.4× as long as the rest in `solve`"];
    assert_eq!(first_sentences(&diagnosis), expected);
    let second = &diagnosis.findings[1];
    assert!(second.lost_s < 1e-6 && second.text.contains("once that is fixed") && !second.text.contains("sooner"));
}

#[test]
fn a_few_with_too_little_work_are_named_and_not_the_rest() {
    let diagnosis = of_sixteen(|who, _| if who == 5 { 0.5 } else { 1.0 });
    assert_first(&diagnosis, Why::Idle, &[5], 5.0);
    assert_eq!(first_sentences(&diagnosis), ["Rank 5 has too little work, 50% of what each of the rest does"]);
    let most = of_sixteen(|who, _| if who < 12 { 1.5 } else { 1.0 });
    assert_first(&most, Why::LoadImbalance, &(0..12).collect::<Vec<_>>(), 20.0);
}

#[test]
fn a_gradient_is_no_slow_host() {
    let on_host = |rank, _| Lane { rank: Some(rank), host: Some(format!("n{}", rank / 4)), ..Lane::default() };
    let diagnosis = iterate(Script::of(16, on_host), |who, _| 1.0 + 0.04 * who as f64).diagnosis();
    let first = &diagnosis.findings[0];
    assert!(first.why == Why::LoadImbalance && !first.text.contains("host"), "{}", first.text);
}
