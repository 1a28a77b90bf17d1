package sluice;

import java.io.Serializable;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.util.AccumulatorV2;

/** Carries workers' reports to the Go driver. Spark merges a task's before it tells anyone that the task has ended. */
final class Reports extends AccumulatorV2<Reports.Report, Integer> {
    record Report(long call, byte[] data) implements Serializable {}

    private final List<Report> waiting = new CopyOnWriteArrayList<>();

    @Override
    public void add(Report report) {
        waiting.add(report);
    }

    @Override
    public void merge(AccumulatorV2<Report, Integer> task) {
        ((Reports) task).waiting.forEach(r -> Bridge.control.send(Message.of(Message.REPORT, r.call(), r.data())));
    }

    @Override
    public boolean isZero() {
        return waiting.isEmpty();
    }

    @Override
    public Reports copy() {
        Reports copy = new Reports();
        copy.waiting.addAll(waiting);
        return copy;
    }

    @Override
    public void reset() {
        waiting.clear();
    }

    @Override
    public Integer value() {
        return waiting.size();
    }
}
