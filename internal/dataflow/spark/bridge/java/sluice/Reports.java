package sluice;

import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.util.RpcUtils;
import scala.PartialFunction;
import scala.reflect.ClassTag;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Carries workers' reports to the Go driver. A report arrives before its partition can be cached or fetched, whatever
 * then becomes of the task. One of Spark's accumulators would be lost with a task that is killed or cannot fetch.
 */
final class Reports implements RpcEndpoint {
    private static final String NAME = "sluice-reports";
    private static RpcEndpointRef driver;

    static void listen() {
        SparkEnv.get().rpcEnv().setupEndpoint(NAME, new Reports());
    }

    static void send(long call, byte[] report) {
        driver().askSync(Message.of(Message.REPORT, call, report).plain(), ClassTag.apply(Boolean.class));
    }

    static synchronized RpcEndpointRef driver() {
        if (driver == null) {
            driver = RpcUtils.makeDriverRef(NAME, SparkEnv.get().conf(), SparkEnv.get().rpcEnv());
        }
        return driver;
    }

    @Override
    public RpcEnv rpcEnv() {
        return SparkEnv.get().rpcEnv();
    }

    @Override
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext sender) {
        return new AbstractPartialFunction<>() {
            @Override
            public boolean isDefinedAt(Object message) {
                return message instanceof Object[];
            }

            @Override
            public BoxedUnit apply(Object message) {
                Message m = Message.from((Object[]) message);
                if (m.kind() == Message.QUESTION) {
                    Questions.pass(m, sender);
                } else {
                    Bridge.control.send(m);
                    sender.reply(true);
                }
                return BoxedUnit.UNIT;
            }
        };
    }
}
