package sluice;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.storage.StorageStatus;

/** Spark's reliable checkpoints, in a folder that every executor can reach. */
final class Checkpoints {
    private final SparkContext sc;
    private final String chosen, local;
    private boolean shared;

    Checkpoints(SparkContext sc, String chosen, String local) {
        this.sc = sc;
        this.chosen = chosen;
        this.local = local;
    }

    /** Checkpoints a fresh copy, because Spark ignores the request of an RDD that a job has already used. */
    void write(GoRDD copy, GoRDD original) throws IOException {
        chooseFolder();
        copy.checkpoint();
        copy.doCheckpoint();
        original.replaceLineage(copy);
    }

    private synchronized void chooseFolder() throws IOException {
        if (sc.getCheckpointDir().isEmpty()) {
            FileSystem usual = FileSystem.get(sc.hadoopConfiguration());
            if (!chosen.isEmpty()) {
                sc.setCheckpointDir(chosen);
            } else if (!usual.getUri().getScheme().equals("file")) {
                sc.setCheckpointDir(new Path(usual.getHomeDirectory(), ".sluice-checkpoints").toString());
            } else if (shared = allExecutorsAreHere() && executorsCanWrite(local)) {
                sc.setCheckpointDir(local);
            } else {
                throw new IOException("no checkpoint folder");
            }
        }
        // Each executor would make a folder of that name on its own disk.
        URI folder = new Path(sc.getCheckpointDir().get()).toUri();
        if (!(shared = shared || !folder.getScheme().equals("file") || executorsCanWrite(folder.getPath()))) {
            throw new IOException("the executors do not share the checkpoint folder " + new File(folder.getPath()).getParent()
                + ", or cannot write to it; name one that they do with SLUICE_CHECKPOINT_DIR or spark.checkpoint.dir");
        }
    }

    private boolean allExecutorsAreHere() throws IOException {
        for (StorageStatus status : sc.env().blockManager().master().getStorageStatus()) {
            InetAddress host = InetAddress.getByName(status.blockManagerId().host());
            if (!host.isLoopbackAddress() && NetworkInterface.getByInetAddress(host) == null) {
                return false;
            }
        }
        return true;
    }

    /** A standalone cluster's executors may belong to another user. */
    private boolean executorsCanWrite(String folder) {
        List<String> folders = Collections.nCopies(sc.defaultParallelism(), folder);
        return !new JavaSparkContext(sc).parallelize(folders).map(new Writable()).collect().contains(false);
    }

    private record Writable() implements Function<String, Boolean> {
        @Override
        public Boolean call(String folder) {
            return new File(folder).canWrite();
        }
    }

    /** Removes the folder that Spark made for this application inside the chosen one. */
    void remove() {
        if (sc.getCheckpointDir().isDefined()) {
            Path folder = new Path(sc.getCheckpointDir().get());
            try {
                folder.getFileSystem(sc.hadoopConfiguration()).delete(folder, true);
            } catch (IOException e) {
                e.printStackTrace();
            }
        }
    }
}
