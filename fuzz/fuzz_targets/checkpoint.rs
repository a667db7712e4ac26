#![no_main]

use std::sync::LazyLock;

use orbitope::{Checkpoint, Interrupt, Job, ModelFile, Parameters, Problem, Stop};
use orbitope_checkpoint::{Codec, seal};

/// The puzzles of the files in `tests/checkpoints`.
static MODELS: LazyLock<[(Codec, Problem); 2]> = LazyLock::new(|| {
    [("love_hearts", 12), ("quad_spoiling", 8)].map(|(name, rows)| {
        let mut file =
            ModelFile::new(format!("{}/../examples/{name}.mod", env!("CARGO_MANIFEST_DIR")));
        file.overrides.push(("n".into(), rows.to_string()));
        let problem = file.load(&Stop::default(), &mut std::io::sink()).unwrap().problem;
        (Codec::new(&problem), problem)
    })
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Every mutation invalidates the checksum, so the body gets a new one.
    let sealed = seal(text.split_once('\n').map_or(text, |(_, body)| body));
    for (codec, problem) in MODELS.iter() {
        _ = codec.read(text);
        let Ok((snapshot, seconds)) = codec.read(&sealed) else { continue };
        codec.read(&codec.write(&snapshot, seconds)).unwrap();

        let directory = tempfile::tempdir().unwrap();
        let checkpoint = Checkpoint::new(directory.path().join("run"));
        std::fs::write(&checkpoint.path, &sealed).unwrap();
        let mut parameters = Parameters::default();
        parameters.set("Threads", 1.0).and(parameters.set("NodeLimit", 1e4)).unwrap();
        let job = Job::start(parameters, Interrupt::default()).with_checkpoint(checkpoint);
        _ = job.solve(problem, &mut drop);
    }
});
