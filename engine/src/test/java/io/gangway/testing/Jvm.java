package io.gangway.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.internal.PlatformDependent;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Other JVMs and class loaders, and what this JVM holds. */
public final class Jvm {
    private static final String CLASS_PATH = System.getProperty("java.class.path");

    private Jvm() {}

    /** Runs a class's main method on a directory in a new JVM, expects success, and returns its output. */
    public static String run(Class<?> main, Path directory, int heapMebibytes) throws Exception {
        return run(main, directory, heapMebibytes, heapMebibytes);
    }

    /** As {@link #run(Class, Path, int)}, with another limit for direct memory. */
    public static String run(Class<?> main, Path directory, int heapMebibytes, int directMebibytes) throws Exception {
        return run(main, directory, heapMebibytes, directMebibytes, "-XX:NewRatio=2");
    }

    /** As {@link #run(Class, Path, int)}, with nearly all of the heap in the old generation, where large arrays go. */
    public static String runWithRoomForLargeArrays(Class<?> main, Path directory, int heapMebibytes) throws Exception {
        return run(main, directory, heapMebibytes, heapMebibytes, "-Xmn4m");
    }

    private static String run(Class<?> main, Path directory, int heapMebibytes, int directMebibytes, String young)
            throws Exception {
        Path output = Files.createTempFile("gangway", ".txt");
        Process process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx" + heapMebibytes + "m",
                        "-XX:MaxDirectMemorySize=" + directMebibytes + "m",
                        "-XX:+UseSerialGC",
                        young,
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        CLASS_PATH,
                        main.getName(),
                        directory.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean ended = process.waitFor(2 * Task.PATIENCE.toSeconds(), TimeUnit.SECONDS);
            String text = Files.readString(output);
            assertThat(ended && process.exitValue() == 0)
                    .withFailMessage("%s %s:%n%s", main.getName(), ended ? "failed" : "hangs", text)
                    .isTrue();
            return text;
        } finally {
            process.destroyForcibly().waitFor();
            // On Windows, a process that has just ended may still hold the file.
            if (!output.toFile().delete()) {
                output.toFile().deleteOnExit();
            }
        }
    }

    /** Returns a loader with its own copy of Gangway and its libraries, as an application server would make. */
    public static URLClassLoader isolatedLoader() throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : CLASS_PATH.split(File.pathSeparator)) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    public static long liveHeapBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    /** Counts the JDK's direct buffers, and Netty's, which it may allocate behind the JDK's back. */
    public static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum()
                + Math.max(0, PlatformDependent.usedDirectMemory());
    }

    public static List<String> storeThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("gangway-"))
                .toList();
    }

    /** Counts the open descriptors, on Linux. */
    public static long descriptors() {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
