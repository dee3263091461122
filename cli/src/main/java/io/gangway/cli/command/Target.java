package io.gangway.cli.command;

import io.gangway.CorruptionException;
import io.gangway.Options;
import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.StoreLockedException;
import io.gangway.StoreMXBean;
import io.gangway.cli.measure.Holder;
import io.gangway.cli.measure.Jvm;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.management.AttributeNotFoundException;
import javax.management.ReflectionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A store that may be stopped or running. Either way, a command works through its MXBean. */
final class Target {
    /** What a command does with the store. */
    interface Work<T> {
        T run(StoreMXBean store) throws IOException;
    }

    @Parameters(
            index = "0",
            paramLabel = "DIR|PID",
            description = "The store's directory, or the JVM that has it open.")
    String given = "";

    @Option(names = "--store", paramLabel = "DIR", description = "Which store, if that JVM has several.")
    @Nullable
    Path store;

    boolean isPid() {
        return given.matches("\\d{1,18}") && !Files.isDirectory(Path.of(given));
    }

    <T> T read(Work<T> work) throws IOException {
        return use(directory -> Location.toRead().inspectable(true), work);
    }

    /** Opens a stopped store with the options for its directory, or else asks the JVM that has it open. */
    <T> T use(Function<Path, Options.Builder> options, Work<T> work) throws IOException {
        if (isPid()) {
            try (Jvm jvm = Jvm.attach(Long.parseLong(given))) {
                return inJvm(jvm, "JVM " + given, store, work);
            }
        }
        Path directory = Path.of(given);
        Store stopped;
        try {
            stopped = Location.openExisting(directory, options.apply(directory));
        } catch (StoreLockedException e) {
            return inHolder(directory, e, work);
        }
        try (stopped) {
            return translated(Jvm.beanOf(stopped), work);
        }
    }

    private static <T> T inHolder(Path directory, StoreLockedException refusal, Work<T> work) throws IOException {
        Optional<ProcessHandle> holder = Holder.of(directory);
        if (holder.isEmpty()) {
            throw new StoreLockedException(
                    refusal.getMessage() + ". This system does not show that process, as is so in another container;"
                            + " run the tool beside it, or give its PID",
                    refusal);
        }
        Jvm jvm;
        try {
            jvm = Jvm.attach(holder.get().pid());
        } catch (IOException | IllegalArgumentException | IllegalStateException e) {
            throw new StoreLockedException(
                    Holder.describe(directory, holder.get()) + ", which cannot be reached: " + e.getMessage(), e);
        }
        try (jvm) {
            if (jvm.find("Store", StoreMXBean.class, directory).isEmpty()) {
                throw new StoreLockedException(
                        Holder.describe(directory, holder.get())
                                + ", which has no MXBean for it; it may be opening or closing the store",
                        refusal);
            }
            return inJvm(jvm, "JVM " + holder.get().pid(), directory, work);
        }
    }

    private static <T> T inJvm(Jvm jvm, String name, @Nullable Path which, Work<T> work) throws IOException {
        List<StoreMXBean> stores = jvm.find("Store", StoreMXBean.class, which);
        StoreMXBean only = onlyOne(stores, name, which == null ? "store open" : "such store open", "stores");
        try {
            return translated(only, work);
        } catch (SecurityException e) {
            throw new StoreLockedException(name + " has the store open, and refuses: " + e.getMessage(), e);
        } catch (UndeclaredThrowableException e) {
            if (e.getCause() instanceof ReflectionException || e.getCause() instanceof AttributeNotFoundException) {
                throw new StoreLockedException(
                        name + " has the store open with an older Gangway, which cannot do this", e);
            }
            throw new IllegalStateException(name + " has closed the store, or has ended", e);
        }
    }

    /**
     * Returns a JVM's only bean of some kind, or fails with "has no {@code wanted}" or "has several {@code plural}".
     */
    static <T> T onlyOne(List<T> beans, String jvm, String wanted, String plural) {
        if (beans.isEmpty()) {
            throw new IllegalStateException(jvm + " has no " + wanted);
        }
        if (beans.size() > 1) {
            throw new IllegalStateException(jvm + " has several " + plural + "; choose one with --store");
        }
        return beans.get(0);
    }

    /** Restores a store's exception, which the MXBean passes on as text that begins with the name of its class. */
    private static <T> T translated(StoreMXBean store, Work<T> work) throws IOException {
        try {
            return work.run(store);
        } catch (IllegalStateException e) {
            List<String> parts = List.of(String.valueOf(e.getMessage()).split(": ", 2));
            if (parts.size() < 2 || !parts.get(0).startsWith(StoreException.class.getPackageName())) {
                throw e;
            }
            throw parts.get(0).equals(CorruptionException.class.getName())
                    ? new CorruptionException(parts.get(1), e)
                    : new StoreException(parts.get(1), e);
        }
    }
}
