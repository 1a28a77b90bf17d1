package sluice;

import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import scala.reflect.ClassTag;

/** A Go object that tasks share. A small one goes with each stage, and a large one is a broadcast. */
record Blob(long id, byte[] small, Broadcast<byte[]> large) implements Serializable {
    static Blob of(SparkContext sc, long id, byte[] data) {
        return data.length < 16 << 10 ? new Blob(id, data, null) : new Blob(id, null, sc.broadcast(data, ClassTag.apply(byte[].class)));
    }

    byte[] data() {
        return small != null ? small : large.value();
    }
}
