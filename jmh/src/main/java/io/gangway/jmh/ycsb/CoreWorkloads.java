package io.gangway.jmh.ycsb;

import io.gangway.jmh.data.Workspace;
import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.Settings;
import io.gangway.jmh.latency.Load;
import java.nio.file.Path;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import site.ycsb.Workload;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** YCSB's standard workloads, on its default records of ten 100-byte fields. */
public enum CoreWorkloads {
    A("zipfian", 0.5, "update"),
    B("zipfian", 0.95, "update"),
    C("zipfian", 1, "update"),
    D("latest", 0.95, "insert"),
    E("zipfian", 0.95, "insert"),
    F("zipfian", 0.5, "readmodifywrite");

    private static final int LOADERS = 64;

    private final String distribution;
    private final double reads;
    private final String write;

    CoreWorkloads(String distribution, double reads, String write) {
        this.distribution = distribution;
        this.reads = reads;
        this.write = write;
    }

    /** Returns YCSB's generator of this workload, for a loaded number of records. */
    public Workload generator(long records) throws WorkloadException {
        Properties properties = new Properties();
        properties.setProperty("recordcount", "" + records);
        // Only sizes the key space for the inserts to come.
        properties.setProperty("operationcount", "" + records);
        properties.setProperty("requestdistribution", distribution);
        properties.setProperty("maxscanlength", "100");
        properties.setProperty("readproportion", "0");
        properties.setProperty("updateproportion", "0");
        properties.setProperty(this == E ? "scanproportion" : "readproportion", "" + reads);
        properties.setProperty(write + "proportion", "" + (1 - reads));
        Measurements.setProperties(properties);
        Workload workload = new CoreWorkload();
        workload.init(properties);
        return workload;
    }

    /** Returns a closed store that YCSB's load phase has filled. */
    public static Path template(Workspace workspace, Engine engine, long records) throws Exception {
        return workspace.template(engine, "ycsb-" + records, directory -> {
            Workload generator = A.generator(records);
            AtomicLong left = new AtomicLong(records);
            try (Database database = engine.open(directory, Settings.DEFAULT)) {
                Load.runAll(LOADERS, () -> {
                    YcsbBinding binding = new YcsbBinding(database.session());
                    while (left.getAndDecrement() > 0) {
                        if (!generator.doInsert(binding, null)) {
                            throw new IllegalStateException("An insert failed");
                        }
                    }
                });
            }
            engine.open(directory, Settings.DEFAULT).close();
        });
    }
}
