package sluice;

import java.io.ByteArrayOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.reflect.ClassTag;

/** A Go object that tasks share. A small one goes with each stage, and any other is a stretch of a broadcast. */
record Blob(long id, byte[] small, Broadcast<byte[]> large, int from, int to) implements Serializable {
    private static final int SMALL = 16 << 10, BUNDLE = 4 << 20;

    static Blob of(SparkContext sc, long id, byte[] data) {
        return data.length < SMALL ? new Blob(id, data, null, 0, 0) : new Blob(id, null, broadcast(sc, data), 0, data.length);
    }

    private static Broadcast<byte[]> broadcast(SparkContext sc, byte[] data) {
        return sc.broadcast(data, ClassTag.apply(byte[].class));
    }

    /** Moves small blobs into broadcasts where they add up, as the parts of Parallelize do. Each task would decode them all. */
    static void bundle(SparkContext sc, Blob[] blobs) {
        for (int first = 0, end = 0; first < blobs.length; first = end) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            for (; end < blobs.length && all.size() < BUNDLE; end++) {
                all.writeBytes(blobs[end].small != null ? blobs[end].small : new byte[0]);
            }
            Broadcast<byte[]> shared = all.size() < 4 * SMALL ? null : broadcast(sc, all.toByteArray());
            for (int i = first, at = 0; shared != null && i < end; i++) {
                if (blobs[i].small != null) {
                    blobs[i] = new Blob(blobs[i].id, null, shared, at, at += blobs[i].small.length);
                }
            }
        }
    }

    byte[] data() {
        byte[] all = small != null ? small : large.value();
        return small != null || to - from == all.length ? all : Arrays.copyOfRange(all, from, to);
    }
}
