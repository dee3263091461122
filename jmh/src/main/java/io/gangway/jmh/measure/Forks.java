package io.gangway.jmh.measure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import picocli.CommandLine.Option;

/** A measurement whose trials are forks of JMH benchmarks. */
abstract class Forks extends Measurement {
    @Option(names = "-p", paramLabel = "NAME=VALUE", description = "A parameter of the JMH benchmark.")
    Map<String, String> overrides = new LinkedHashMap<>();

    /** Runs one fork of the benchmark method with a name. */
    RunResult fork(String method, ChainedOptionsBuilder options, Map<String, String> parameters, List<String> flags)
            throws IOException, RunnerException {
        Path log = Files.createDirectories(workspace().root()).resolve("jmh.log");
        options.include("\\." + method + "$")
                .jvm(jvm.executable(workspace()).toString())
                .jvmArgs(Stream.concat(jvm.flags(workspace()).stream(), flags.stream())
                        .toArray(String[]::new))
                .shouldFailOnError(true)
                .output(log.toString());
        Map<String, String> all = new LinkedHashMap<>(parameters);
        all.putAll(overrides);
        all.forEach(options::param);
        try {
            return new Runner(options.build()).runSingle();
        } catch (RunnerException e) {
            System.err.println(Files.readString(log));
            throw e;
        }
    }
}
