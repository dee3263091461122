package io.gangway.jmh.benchmarks;

import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** How every benchmark runs, unless the command line says otherwise. */
@State(Scope.Benchmark)
@Warmup(iterations = 1, time = 5)
@Measurement(iterations = 3, time = 2)
@Fork(
        value = 1,
        jvmArgsPrepend = {Defaults.OPEN_NIO, Defaults.OPEN_CHANNELS})
public abstract class Defaults {
    /** Only lmdbjava needs this flag. */
    public static final String OPEN_NIO = "--add-opens=java.base/java.nio=ALL-UNNAMED";

    /** Only lmdbjava needs this flag. */
    public static final String OPEN_CHANNELS = "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED";
}
