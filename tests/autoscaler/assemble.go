package main

import (
	"context"
	"strings"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/cluster-autoscaler/pkg/clusterstate/scaleupfailures"
	"sigs.k8s.io/cluster-autoscaler/pkg/config"
	shared "sigs.k8s.io/cluster-autoscaler/pkg/context"
	"sigs.k8s.io/cluster-autoscaler/pkg/core"
	"sigs.k8s.io/cluster-autoscaler/pkg/core/podlistprocessor"
	"sigs.k8s.io/cluster-autoscaler/pkg/core/scaledown/pdb"
	"sigs.k8s.io/cluster-autoscaler/pkg/core/scaleup/orchestrator"
	"sigs.k8s.io/cluster-autoscaler/pkg/debuggingsnapshot"
	"sigs.k8s.io/cluster-autoscaler/pkg/estimator"
	"sigs.k8s.io/cluster-autoscaler/pkg/expander/factory"
	"sigs.k8s.io/cluster-autoscaler/pkg/observers/loopstart"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors/nodegroupset"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors/nodeinfosprovider"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors/scaledowncandidates"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors/scaledowncandidates/emptycandidates"
	"sigs.k8s.io/cluster-autoscaler/pkg/processors/scaledowncandidates/previouscandidates"
	"sigs.k8s.io/cluster-autoscaler/pkg/resourcequotas"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/clustersnapshot/predicate"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/clustersnapshot/store"
	csi "sigs.k8s.io/cluster-autoscaler/pkg/simulator/csi/provider"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/drainability/rules"
	dra "sigs.k8s.io/cluster-autoscaler/pkg/simulator/dynamicresources/provider"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/framework"
	deletion "sigs.k8s.io/cluster-autoscaler/pkg/simulator/options"
	"sigs.k8s.io/cluster-autoscaler/pkg/simulator/scheduling"
	"sigs.k8s.io/cluster-autoscaler/pkg/utils/backoff"
)

// assemble puts upstream's parts together. Upstream's own builder needs more than ./apis declares.
func assemble(ctx context.Context, o config.AutoscalingOptions, client kubernetes.Interface) core.Autoscaler {
	watches := informers.NewSharedInformerFactory(client, 0)
	clients := shared.NewAutoscalingKubeClients(ctx, o, client, watches)
	scheduler := must(framework.NewHandle(ctx, watches, o.SchedulerConfig, o.DynamicResourceAllocationEnabled, o.CSINodeAwareSchedulingEnabled))
	snapshot := predicate.NewPredicateSnapshot(store.NewDeltaSnapshotStore(), scheduler, o.DynamicResourceAllocationEnabled,
		o.PredicateParallelism, o.CSINodeAwareSchedulingEnabled, o.SchedulerVerbosityOffset)
	var csiNodes *csi.Provider
	if o.CSINodeAwareSchedulingEnabled {
		csiNodes = csi.NewCSINodeProviderFromInformers(watches)
	}
	cloud := &provider{connection: connect(o.CloudConfig)}

	expanders := factory.NewFactory()
	expanders.RegisterDefaultExpanders(cloud, clients, client, o.ConfigNamespace, o.GRPCExpanderCert, o.GRPCExpanderURL)
	expander, err := expanders.Build(strings.Split(o.ExpanderNames, ","))
	check(err)
	packer := must(estimator.NewEstimatorBuilder(o.EstimatorName,
		estimator.NewThresholdBasedEstimationLimiter([]estimator.Threshold{estimator.NewSngCapacityThreshold(),
			estimator.NewStaticThreshold(o.MaxNodesPerScaleUp, o.MaxNodeGroupBinpackingDuration)}),
		estimator.NewDecreasingPodOrderer(), nil, o.FastpathBinpackingEnabled))

	steps := processors.DefaultProcessors(o)
	steps.PodListProcessor = podlistprocessor.NewDefaultPodListProcessor(scheduling.ScheduleAnywhere)
	steps.TemplateNodeInfoProvider = nodeinfosprovider.NewDefaultTemplateNodeInfoProvider(&o.NodeInfoCacheExpireTime, o.ForceDaemonSets)
	steps.NodeGroupSetProcessor = &nodegroupset.BalancingNodeGroupSetProcessor{Comparator: similarity(o)}

	// Empty nodes are the first to go, and then those that were unneeded a loop ago.
	deleting := deletion.NewNodeDeleteOptions(o)
	draining, unneededBefore := rules.Default(deleting), previouscandidates.NewPreviousCandidates()
	steps.ScaleDownCandidatesNotifier.Register(unneededBefore)
	steps.ScaleDownNodeProcessor = scaledowncandidates.NewScaleDownCandidatesSortingProcessor([]scaledowncandidates.CandidatesComparer{
		emptycandidates.NewEmptySortingProcessor(emptycandidates.NewNodeInfoGetter(snapshot), deleting, draining), unneededBefore})

	quotas := func(source resourcequotas.Provider) resourcequotas.TrackerOptions {
		return resourcequotas.TrackerOptions{CustomResourcesProcessor: steps.CustomResourcesProcessor, QuotaProvider: source}
	}
	failures := scaleupfailures.NewRegistry()
	autoscaler := core.NewStaticAutoscaler(o, scheduler, snapshot, clients, steps, []loopstart.Observer{failures}, cloud, expander, packer,
		backoff.NewIdBasedExponentialBackoff(o.InitialNodeGroupBackoffDuration, o.MaxNodeGroupBackoffDuration, o.NodeGroupBackoffResetTimeout),
		failures, debuggingsnapshot.NewDebuggingSnapshotter(false), pdb.NewBasicRemainingPdbTracker(), orchestrator.New(), deleting, draining,
		dra.NewProviderFromInformers(watches), quotas(resourcequotas.NewCloudQuotasProvider(cloud)),
		quotas(resourcequotas.NewCloudMinProvider(cloud)), csiNodes, nil)

	watches.Start(ctx.Done())
	watches.WaitForCacheSync(ctx.Done())
	check(autoscaler.Start())
	return autoscaler
}

// similarity says which groups are balanced with each other.
func similarity(o config.AutoscalingOptions) nodegroupset.NodeInfoComparator {
	if len(o.BalancingLabels) > 0 {
		return nodegroupset.CreateLabelNodeInfoComparator(o.BalancingLabels)
	}
	return nodegroupset.CreateGenericNodeInfoComparator(o.BalancingExtraIgnoredLabels, o.NodeGroupSetRatios)
}
