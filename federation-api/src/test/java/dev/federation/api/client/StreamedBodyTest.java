package dev.federation.api.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Flow;
import org.junit.jupiter.api.Test;

class StreamedBodyTest implements Flow.Subscription {
    private final StreamedBody body = new StreamedBody(Duration.ofMillis(1));
    private long requested;
    private boolean cancelled;

    @Test
    void itAsksForMoreOnlyAsItIsReadAndTakesSilenceForABreak() throws IOException {
        body.onSubscribe(this);
        body.onNext(List.of(ByteBuffer.wrap(new byte[] {7})));
        assertThat(requested).isOne();

        assertThat(body.next()).isEqualTo((byte) 7);
        assertThat(requested).isEqualTo(2);
        assertThatThrownBy(body::next).hasMessage("the stream fell silent");

        body.close();
        assertThat(cancelled).isTrue();
    }

    @Override
    public void request(long more) {
        requested += more;
    }

    @Override
    public void cancel() {
        cancelled = true;
    }
}
