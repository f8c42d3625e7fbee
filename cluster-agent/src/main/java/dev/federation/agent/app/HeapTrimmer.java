package dev.federation.agent.app;

import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.management.VMOption;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps memory use near what the agent needs when it was started without JVM flags. A JVM sizes its heap by the
 * machine, and would otherwise keep all the memory that it used while listing a large cluster.
 */
final class HeapTrimmer {

    private static final Logger LOG = LoggerFactory.getLogger(HeapTrimmer.class);

    private static final Duration TRIM_EVERY = Duration.ofSeconds(10);

    private HeapTrimmer() {}

    static void start() {
        try {
            HotSpotDiagnosticMXBean jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            setDefault(jvm, "MinHeapFreeRatio", "20");
            setDefault(jvm, "MaxHeapFreeRatio", "40");
            setDefault(jvm, "G1PeriodicGCInterval", "10000");
        } catch (IllegalArgumentException e) {
            LOG.debug("This JVM's heap is left as it is", e);
        }
        // Only a full collection gives back the heap that the JVM started with.
        ManagementFactory.getMemoryMXBean().gc();
        trimFromNowOn();
    }

    /** The C library keeps what the JIT compiler has freed, until it is told to give that back. */
    private static void trimFromNowOn() {
        try {
            ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "systemTrimNativeHeap",
                            null,
                            null);
            CompletableFuture.delayedExecutor(TRIM_EVERY.toSeconds(), TimeUnit.SECONDS)
                    .execute(HeapTrimmer::trimFromNowOn);
        } catch (JMException e) {
            LOG.debug("This JVM cannot trim its native heap", e);
        }
    }

    private static void setDefault(HotSpotDiagnosticMXBean jvm, String option, String value) {
        if (jvm.getVMOption(option).getOrigin() == VMOption.Origin.DEFAULT) {
            jvm.setVMOption(option, value);
        }
    }
}
