// Command autoscaler is cluster-autoscaler 1.37 for the end-to-end tests alone. The flags and all
// that a loop does are upstream's code. The start-up and the client of the protocol are ours.
package main

import (
	"context"
	"flag"
	"net/http"
	"os"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/klog/v2"
	"sigs.k8s.io/cluster-autoscaler/pkg/config/flags"
	kube "sigs.k8s.io/cluster-autoscaler/pkg/utils/kubernetes"
)

func check(err error) {
	if err != nil {
		klog.ExitDepth(1, err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// report is for errors that do not end a loop.
func report(err error) {
	if err != nil {
		klog.ErrorDepth(1, err)
	}
}

func main() {
	var upstream flags.AutoscalingFlags
	upstream.AddFlags(pflag.CommandLine)
	elect := pflag.Bool("leader-elect", true, "Wait for the lease before scaling.")
	lease := pflag.Duration("leader-elect-lease-duration", 15*time.Second, "How long the lease lasts.")
	klog.InitFlags(nil)
	pflag.CommandLine.AddGoFlagSet(flag.CommandLine)
	pflag.Parse()
	options := must(upstream.Options())

	http.HandleFunc("/health-check", func(http.ResponseWriter, *http.Request) {})
	go func() { check(http.ListenAndServe(options.Address, nil)) }()

	client := kube.CreateKubeClient(options.KubeClientOpts)
	work := func(ctx context.Context) {
		for a := assemble(ctx, options, client); ctx.Err() == nil; time.Sleep(options.ScanInterval) {
			report(a.RunOnce(ctx, time.Now()))
		}
	}
	if *elect {
		asLeader(client, options.ConfigNamespace, *lease, work)
	} else {
		work(context.Background())
	}
}

// asLeader takes the lease that the released autoscalers take, which the chart must permit.
func asLeader(client kubernetes.Interface, namespace string, lease time.Duration, work func(context.Context)) {
	leaderelection.RunOrDie(context.Background(), leaderelection.LeaderElectionConfig{
		Lock: must(resourcelock.New(resourcelock.LeasesResourceLock, namespace, "cluster-autoscaler",
			client.CoreV1(), client.CoordinationV1(), resourcelock.ResourceLockConfig{Identity: must(os.Hostname())})),
		LeaseDuration: lease, RenewDeadline: 10 * time.Second, RetryPeriod: 2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: work, OnStoppedLeading: func() { klog.Exit("lost the lease") }},
	})
}
