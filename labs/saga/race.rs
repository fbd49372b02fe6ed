use idempotency::saga;

fn main() {
    for (name, failing) in [("three steps", 3), ("two steps undone", 2)] {
        demo_kit::lap(name, |number| {
            saga(|steps| {
                let action = |step, sum| if step == failing { Err(()) } else { Ok(sum + 1) };
                (0..3).try_fold(number, |sum, step| {
                    steps.step("step", || action(step, sum), |_| Ok(()))
                })
            })
        });
    }
}
