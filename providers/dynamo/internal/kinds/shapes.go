package kinds

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// These types are never filled. They give the shape that bodies and paths are
// held against; a field of type any is of a later operator, or has its own schema.

type resourceOf[Spec any] struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   any    `json:"metadata"`
	Spec       Spec   `json:"spec"`
	Status     any    `json:"status"`
}

type sharedSpec struct {
	Annotations      map[string]string `json:"annotations"`
	Labels           map[string]string `json:"labels"`
	BackendFramework string            `json:"backendFramework"`
	Experimental     specExperimental  `json:"experimental"`
	Restart          restart           `json:"restart"`
}

type betaSpec struct {
	sharedSpec
	Components         []betaComponent `json:"components"`
	Env                []corev1.EnvVar `json:"env"`
	TopologyConstraint betaTopology    `json:"topologyConstraint"`
	ProviderOverride   any             `json:"providerOverride"`
}

type alphaSpec struct {
	sharedSpec
	Services           map[string]alphaService `json:"services"`
	Envs               []corev1.EnvVar         `json:"envs"`
	PVCs               []claim                 `json:"pvcs"`
	TopologyConstraint alphaTopology           `json:"topologyConstraint"`
	ProviderOverride   any                     `json:"providerOverride"`
}

type specExperimental struct {
	KVTransferPolicy transferPolicy `json:"kvTransferPolicy"`
}

type transferPolicy struct {
	Domain          string  `json:"domain"`
	Enforcement     string  `json:"enforcement"`
	LabelKey        string  `json:"labelKey"`
	PreferredWeight float64 `json:"preferredWeight"`
}

type restart struct {
	ID       string          `json:"id"`
	Strategy restartStrategy `json:"strategy"`
}

type restartStrategy struct {
	Type  string   `json:"type"`
	Order []string `json:"order"`
}

type topology struct {
	PackDomain string `json:"packDomain"`
}

type betaTopology struct {
	topology
	ClusterTopologyName string `json:"clusterTopologyName"`
}

type alphaTopology struct {
	topology
	TopologyProfile string `json:"topologyProfile"`
}

type claim struct {
	Name             string            `json:"name"`
	Create           bool              `json:"create"`
	Size             resource.Quantity `json:"size"`
	StorageClass     string            `json:"storageClass"`
	VolumeAccessMode string            `json:"volumeAccessMode"`
}

type sharedComponent struct {
	Replicas               int32     `json:"replicas"`
	Multinode              multinode `json:"multinode"`
	ModelRef               modelRef  `json:"modelRef"`
	EPPConfig              eppConfig `json:"eppConfig"`
	GlobalDynamoNamespace  bool      `json:"globalDynamoNamespace"`
	TopologyConstraint     topology  `json:"topologyConstraint"`
	MinAvailable           any       `json:"minAvailable"`
	RuntimeVersionOverride any       `json:"runtimeVersionOverride"`
	ProviderOverride       any       `json:"providerOverride"`
	Roles                  any       `json:"roles"`
}

type betaComponent struct {
	sharedComponent
	Name             string            `json:"name"`
	Type             string            `json:"type"`
	PodTemplate      podTemplate       `json:"podTemplate"`
	SharedMemorySize resource.Quantity `json:"sharedMemorySize"`
	ScalingAdapter   struct{}          `json:"scalingAdapter"`
	FrontendSidecar  string            `json:"frontendSidecar"`
	CompilationCache compilationCache  `json:"compilationCache"`
	Experimental     betaFeatures      `json:"experimental"`
}

type alphaService struct {
	sharedComponent
	podMetadata
	ComponentType    string             `json:"componentType"`
	SubComponentType string             `json:"subComponentType"`
	ServiceName      string             `json:"serviceName"`
	DynamoNamespace  string             `json:"dynamoNamespace"`
	Autoscaling      any                `json:"autoscaling"`
	Envs             []corev1.EnvVar    `json:"envs"`
	EnvFromSecret    string             `json:"envFromSecret"`
	Resources        alphaResources     `json:"resources"`
	VolumeMounts     []alphaMount       `json:"volumeMounts"`
	SharedMemory     sharedMemory       `json:"sharedMemory"`
	ScalingAdapter   switched           `json:"scalingAdapter"`
	Ingress          ingress            `json:"ingress"`
	LivenessProbe    corev1.Probe       `json:"livenessProbe"`
	ReadinessProbe   corev1.Probe       `json:"readinessProbe"`
	ExtraPodMetadata podMetadata        `json:"extraPodMetadata"`
	ExtraPodSpec     extraPodSpec       `json:"extraPodSpec"`
	FrontendSidecar  sidecar            `json:"frontendSidecar"`
	Checkpoint       alphaCheckpoint    `json:"checkpoint"`
	Failover         alphaFailover      `json:"failover"`
	GPUMemoryService alphaMemoryService `json:"gpuMemoryService"`
}

type multinode struct {
	NodeCount int32 `json:"nodeCount"`
}

type modelRef struct {
	Name     string `json:"name"`
	Revision string `json:"revision"`
}

type eppConfig struct {
	Config       any                         `json:"config"`
	ConfigMapRef corev1.ConfigMapKeySelector `json:"configMapRef"`
}

type podMetadata struct {
	Annotations map[string]string `json:"annotations"`
	Labels      map[string]string `json:"labels"`
}

type templateMetadata struct {
	podMetadata
	Name       string   `json:"name"`
	Namespace  string   `json:"namespace"`
	Finalizers []string `json:"finalizers"`
}

type podTemplate struct {
	Metadata templateMetadata `json:"metadata"`
	Spec     corev1.PodSpec   `json:"spec"`
}

type extraPodSpec struct {
	corev1.PodSpec
	MainContainer corev1.Container `json:"mainContainer"`
}

type compilationCache struct {
	PVCName   string `json:"pvcName"`
	MountPath string `json:"mountPath"`
}

type betaFeatures struct {
	Checkpoint       checkpoint    `json:"checkpoint"`
	Failover         failover      `json:"failover"`
	GPUMemoryService memoryService `json:"gpuMemoryService"`
}

type checkpoint struct {
	CheckpointRef string   `json:"checkpointRef"`
	Mode          string   `json:"mode"`
	Identity      identity `json:"identity"`
}

type identity struct {
	Model                string            `json:"model"`
	BackendFramework     string            `json:"backendFramework"`
	Dtype                string            `json:"dtype"`
	DynamoVersion        string            `json:"dynamoVersion"`
	ExtraParameters      map[string]string `json:"extraParameters"`
	MaxModelLen          int32             `json:"maxModelLen"`
	PipelineParallelSize int32             `json:"pipelineParallelSize"`
	TensorParallelSize   int32             `json:"tensorParallelSize"`
}

type failover struct {
	Mode       string `json:"mode"`
	NumShadows int32  `json:"numShadows"`
}

type memoryService struct {
	Mode            string `json:"mode"`
	DeviceClassName string `json:"deviceClassName"`
}

type switched struct {
	Enabled bool `json:"enabled"`
}

type alphaCheckpoint struct {
	switched
	checkpoint
}

type alphaFailover struct {
	switched
	failover
}

type alphaMemoryService struct {
	switched
	memoryService
}

type alphaResources struct {
	Requests alphaAmounts           `json:"requests"`
	Limits   alphaAmounts           `json:"limits"`
	Claims   []corev1.ResourceClaim `json:"claims"`
}

type alphaAmounts struct {
	CPU     string            `json:"cpu"`
	Memory  string            `json:"memory"`
	GPU     string            `json:"gpu"`
	GPUType string            `json:"gpuType"`
	Custom  map[string]string `json:"custom"`
}

type alphaMount struct {
	Name                  string `json:"name"`
	MountPoint            string `json:"mountPoint"`
	UseAsCompilationCache bool   `json:"useAsCompilationCache"`
}

type sharedMemory struct {
	Disabled bool              `json:"disabled"`
	Size     resource.Quantity `json:"size"`
}

type ingress struct {
	switched
	podMetadata
	Host                       string     `json:"host"`
	HostPrefix                 string     `json:"hostPrefix"`
	HostSuffix                 string     `json:"hostSuffix"`
	IngressControllerClassName string     `json:"ingressControllerClassName"`
	TLS                        ingressTLS `json:"tls"`
	UseVirtualService          bool       `json:"useVirtualService"`
	VirtualServiceGateway      string     `json:"virtualServiceGateway"`
}

type ingressTLS struct {
	SecretName string `json:"secretName"`
}

type sidecar struct {
	Image         string          `json:"image"`
	Args          []string        `json:"args"`
	Envs          []corev1.EnvVar `json:"envs"`
	EnvFromSecret string          `json:"envFromSecret"`
}

type modelSpec struct {
	ModelName     string      `json:"modelName"`
	BaseModelName string      `json:"baseModelName"`
	ModelType     string      `json:"modelType"`
	Source        modelSource `json:"source"`
}

type modelSource struct {
	URI string `json:"uri"`
}

type checkpointSpec struct {
	Identity         identity           `json:"identity"`
	Job              checkpointJob      `json:"job"`
	GPUMemoryService alphaMemoryService `json:"gpuMemoryService"`
}

type checkpointJob struct {
	PodTemplateSpec         podTemplate  `json:"podTemplateSpec"`
	SharedMemory            sharedMemory `json:"sharedMemory"`
	ActiveDeadlineSeconds   int64        `json:"activeDeadlineSeconds"`
	BackoffLimit            int32        `json:"backoffLimit"`
	TTLSecondsAfterFinished int32        `json:"ttlSecondsAfterFinished"`
}
