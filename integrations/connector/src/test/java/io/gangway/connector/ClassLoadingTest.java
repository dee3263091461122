package io.gangway.connector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gangway.Codecs;
import io.gangway.Store;
import io.gangway.Table;
import io.gangway.io.metrics.Flight;
import jakarta.resource.ResourceException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Servers' class loaders: Open Liberty may delete the jars before it undeploys, and WildFly hides JDK modules. */
class ClassLoadingTest {
    @TempDir
    Path directory;

    private final Jars jars = new Jars();

    @Test
    void theAdapterStopsWithoutLoadingAClass() throws Exception {
        AutoCloseable adapter = jars.deploy("startAdapter", directory);
        jars.deleted = true;

        adapter.close();

        assertThat(jars.refused).isEmpty();
        assertFreeAndWhole();
    }

    @Test
    void aCloseThatFailsWithAnErrorStillFreesTheDirectory() throws Exception {
        AutoCloseable store = jars.deploy("openStore", directory);
        jars.deleted = true;

        assertThatThrownBy(store::close).isInstanceOf(LinkageError.class);

        assertFreeAndWhole();
    }

    @Test
    void theFlightRecorderIsOffWhereItsClassesAreHidden() throws Exception {
        assertThat(jars.loadClass(Flight.class.getName()).getMethod("isOn").invoke(null))
                .isEqualTo(false);
    }

    private void assertFreeAndWhole() {
        try (Store store = Store.open(directory)) {
            assertThat(store.get(Deployment.accounts(store), "ada")).isEqualTo(100L);
        }
    }

    /** Runs on the classes of {@link Jars}. */
    public static final class Deployment {
        private Deployment() {}

        public static AutoCloseable startAdapter(Path directory) throws ResourceException {
            GangwayAdapter adapter = new GangwayAdapter();
            adapter.start(null);
            ManagedStoreFactory definition = new ManagedStoreFactory();
            definition.setDirectory(directory.toString());
            write(adapter.store(definition));
            return adapter::stop;
        }

        public static AutoCloseable openStore(Path directory) {
            return write(Store.open(directory));
        }

        private static Store write(Store store) {
            store.put(accounts(store), "ada", 100L);
            return store;
        }

        static Table<String, Long> accounts(Store store) {
            return store.table("accounts", Codecs.STRING, Codecs.LONG);
        }
    }

    /** Has its own copies of the classes of Gangway, Netty and Micrometer, and no flight recorder. */
    private static final class Jars extends ClassLoader {
        final List<String> refused = new CopyOnWriteArrayList<>();
        volatile boolean deleted;

        Jars() {
            super(ClassLoadingTest.class.getClassLoader());
        }

        AutoCloseable deploy(String method, Path directory) throws ReflectiveOperationException {
            return (AutoCloseable) loadClass(Deployment.class.getName())
                    .getMethod(method, Path.class)
                    .invoke(null, directory);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("jdk.jfr.")) {
                throw new ClassNotFoundException(name);
            }
            if (!name.startsWith("io.")) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (deleted) {
                refused.add(name);
                throw new ClassFormatError("Could not read " + name);
            }
            try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
                if (file == null) {
                    throw new ClassNotFoundException(name);
                }
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
